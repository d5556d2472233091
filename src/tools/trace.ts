import { z } from "zod"
import { describeRecording, recordingAt, setSwitch } from "../trace/switches.ts"
import { defineTool } from "./tool.ts"

/** A stack trace is another thing. */
const TOPICS =
  /(?<!stack ?)\btrac(e[sd]?|ing)\b|\b(record|log|captur)\w*\b.{0,40}\b(request|session|prompt)|トレース|記録|追踪|记录/i

export const traceTool = defineTool({
  name: "trace",
  description: "Record this session's model requests to disk, when the user asks.",
  input: z.object({ action: z.enum(["on", "off", "status"]) }),
  wanted: (said) => TOPICS.test(said),
  async run({ action }, { sessionID }, { project }) {
    if (action !== "status") setSwitch("session", { project, sessionID }, action === "on")
    return describeRecording(recordingAt({ project, sessionID }), action === "off")
  },
})
