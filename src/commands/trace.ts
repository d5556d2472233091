import { parseArgs } from "node:util"
import type { App } from "../app.ts"
import { messageOf } from "../base/errors.ts"
import { blindSpot, recordingFaults, traceRecorder } from "../hooks/trace-recorder.ts"
import { journal } from "../journal/database.ts"
import { chosenScopes, describeRecording, recordingAt, type Scope, type Storage, setSwitch } from "../trace/switches.ts"
import type { Command } from "./command.ts"

const HELP = `/trace on [-g] [-l] [-s] [-d global|local]: record model requests
/trace off [-g] [-l] [-s]: stop
/trace status: say what is on

-g is everywhere (the default), -l this project, -s this session and its children. Any scope that is on records.
-d global saves in your data folder, -d local in the project's .opencode/traces.
Read the traces with: opencode-ultra view`

const FLAGS: Record<Scope, string> = { global: "-g", project: "-l", session: "-s" }

export const traceCommand: Command = {
  name: "trace",
  description: "Record model requests: on, off, status, help",
  run(text, sessionID, app) {
    const { action, scopes, storage } = readArguments(text)
    if (action === "help") return { show: HELP }
    if (action !== "status") {
      for (const scope of scopes) setSwitch(scope, { project: app.project, sessionID }, action === "on", storage)
    }
    return { show: report(sessionID, action === "off", app) }
  },
}

function readArguments(text: string): { action: string; scopes: Scope[]; storage?: Storage } {
  try {
    const { values, positionals } = parseArgs({
      args: text.toLowerCase().split(/\s+/).filter(Boolean),
      allowPositionals: true,
      options: {
        global: { type: "boolean", short: "g" },
        local: { type: "boolean", short: "l" },
        session: { type: "boolean", short: "s" },
        dir: { type: "string", short: "d" },
        help: { type: "boolean", short: "h" },
      },
    })
    const action = values.help ? "help" : positionals.join(" ") || "status"
    const storage = values.dir
    if (!["on", "off", "status", "help"].includes(action)) throw new Error(`Unknown action "${action}"`)
    if (storage !== undefined && storage !== "global" && storage !== "local") {
      throw new Error(`-d takes global or local, not "${storage}"`)
    }
    if (storage && action !== "on") throw new Error("-d goes with on")
    return { action, scopes: chosenScopes(values), storage }
  } catch (error) {
    throw new Error(`${messageOf(error).split(". ")[0]}. Nothing was changed.\n\n${HELP}`)
  }
}

function report(sessionID: string, justSwitchedOff: boolean, app: App): string {
  const recording = recordingAt({ project: app.project, sessionID })
  const lines = [describeRecording(recording, justSwitchedOff)]
  if (recording.on.length > 0) {
    const fault = recordingFaults.get(recording.folder)
    if (journal().problem) lines.push(`This switch lasts only until OpenCode closes. ${journal().problem}`)
    if (fault) lines.push(`The last request could not be saved: ${fault}`)
    const { reason } = blindSpot(sessionID)
    if (reason) lines.push(reason)
    if (app.config().disabled_hooks.includes(traceRecorder.name)) {
      lines.push(`Nothing is recorded while disabled_hooks names ${traceRecorder.name}.`)
    }
    lines.push(`Stop with: /trace off ${recording.on.map((scope) => FLAGS[scope]).join(" ")}`)
  }
  return lines.join("\n")
}
