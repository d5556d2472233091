import { z } from "zod"
import { describeRecording, recordingAt, setSwitch } from "../trace/switches.ts"
import { defineTool } from "./tool.ts"

export const traceTool = defineTool({
  name: "trace",
  description: "Record this session's model requests to disk, when the user asks.",
  input: z.object({ action: z.enum(["on", "off", "status"]) }),
  async run({ action }, { sessionID }, { project }) {
    if (action !== "status") setSwitch("session", { project, sessionID }, action === "on")
    return describeRecording(recordingAt({ project, sessionID }), action === "off")
  },
})
