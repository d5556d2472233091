import { type CommandDef, defineCommand } from "citty"
import writeFileAtomic from "write-file-atomic"
import { plural } from "../../base/format.ts"
import { findProject, type Project } from "../../base/project.ts"
import { listRuns, readRun } from "../../journal/runs.ts"
import { exportSessions, importSessions } from "../../trace/archive.ts"
import type { Entry } from "../../trace/entry.ts"
import { PRIVATE_FILE } from "../../trace/files.ts"
import { inspectRequest } from "../../trace/inspect.ts"
import { runAsOtlp } from "../../trace/otlp.ts"
import { entriesIn } from "../../trace/requests.ts"
import {
  allFolders,
  familyOf,
  findSession,
  flatten,
  listSessions,
  type Session,
  sessionTree,
} from "../../trace/sessions.ts"
import { chosenScopes, describeRecording, recordingAt, setSwitch } from "../../trace/switches.ts"
import { entryLine, sessionLine, transcript } from "../../trace/transcript.ts"

const json = { type: "boolean", description: "Print JSON" } as const
const here = (): Project => findProject(process.cwd())

/** Models wrote much of this text, and a terminal would obey its control characters. */
function print(asJson: boolean | undefined, data: unknown, text: string): Promise<number> {
  const output = asJson
    ? JSON.stringify(data, null, 2)
    : text.replace(/\r\n/g, "\n").replace(/[^\P{Cc}\n\t]/gu, "\uFFFD")
  return Bun.stdout.write(`${output}\n`)
}

function sessionNamed(name: string): Session {
  const session = findSession(here(), name)
  if (!session) throw new Error(`No trace of a session "${name}". See: opencode-ultra trace list`)
  return session
}

function summary({
  ref,
  folder,
  folders,
  metadata: { version, ...metadata },
  totals: { lastSeq, ...totals },
}: Session): object {
  return { ...metadata, ref, folder, folders, ...totals }
}

const list = defineCommand({
  meta: { name: "list", description: "List recorded sessions, newest first" },
  args: { json },
  run({ args }) {
    const rows = flatten(sessionTree(listSessions(here())))
    const text = rows.map((row) => sessionLine(row, row.depth)).join("\n")
    return print(args.json, rows.map(summary), text || "No traces yet. Start recording with: opencode-ultra trace on")
  },
})

const show = defineCommand({
  meta: { name: "show", description: "List a session's requests, or print one" },
  args: {
    session: { type: "positional", required: true, description: "A session id" },
    request: { type: "positional", required: false, description: "A request's number" },
    json,
  },
  run({ args }) {
    const session = sessionNamed(args.session)
    if (args.request === undefined) {
      const entries = entriesIn(session.folders)
      return print(
        args.json,
        { ...summary(session), entries },
        [sessionLine(session), ...entries.map(entryLine)].join("\n"),
      )
    }
    const seq = Number(args.request.replace(/^#/, ""))
    const inspection = inspectRequest(session.folders, seq)
    if (!inspection) throw new Error(`${session.id} has no request "${args.request}".`)
    return print(args.json, inspection, transcript(inspection))
  },
})

const exportCommand = defineCommand({
  meta: {
    name: "export",
    description: "Write a session and its children as one file, or a run as OpenTelemetry spans",
  },
  args: {
    id: {
      type: "positional",
      required: false,
      description: "A session id; with --otlp a run id, by default the latest",
    },
    otlp: { type: "boolean", description: "Export a run as OTLP/JSON" },
    output: {
      type: "string",
      valueHint: "file",
      alias: "o",
      description: "The file to write instead of standard output",
    },
    json,
  },
  async run({ args }) {
    const text = args.otlp ? otlpOf(args.id) : archiveOf(args.id)
    if (!args.output) return Bun.stdout.write(text)
    await writeFileAtomic(args.output, text, { mode: PRIVATE_FILE })
    return print(args.json, { file: args.output }, `Wrote ${args.output}`)
  },
})

function archiveOf(name: string | undefined): string {
  if (!name) throw new Error("Name the session to export. See: opencode-ultra trace list")
  const { text, leftOut } = exportSessions(familyOf(here(), sessionNamed(name)))
  for (const problem of leftOut) console.error(`Left out: ${problem}`)
  return text
}

function otlpOf(id: string | undefined): string {
  const run = id ? readRun(id) : listRuns(here().repository).next().value
  if (!run) throw new Error(`${id ? `No run "${id}"` : "This project has no runs"}. See: opencode-ultra runs`)
  const folders = allFolders(here())
  const requestsOf = (sessionID: string): Entry[] =>
    entriesIn(folders.flatMap(({ id, folder }) => (id === sessionID ? folder : [])))
  return `${JSON.stringify(runAsOtlp(run, requestsOf))}\n`
}

const importCommand = defineCommand({
  meta: { name: "import", description: "Add the sessions of an exported file" },
  args: { file: { type: "positional", required: true, description: "A file that `trace export` wrote" }, json },
  async run({ args }) {
    const result = await importSessions(Bun.file(args.file), here())
    const kept = result.skipped.map((id) => `${id} is here already and was left as it is.`)
    if (result.restored) kept.push(`Added ${plural(result.restored, "request")} to what you already had.`)
    return print(
      args.json,
      result,
      [`Imported ${plural(result.imported.length, "session")}.`, ...result.imported, ...kept].join("\n"),
    )
  },
})

function switchCommand(name: "on" | "off", description: string): CommandDef {
  return defineCommand({
    meta: { name, description },
    args: {
      global: { type: "boolean", alias: "g", description: "Everywhere (the default)" },
      local: { type: "boolean", alias: "l", description: "In this project" },
      session: { type: "string", alias: "s", valueHint: "id", description: "In one session and its children" },
      dir: {
        type: "enum",
        alias: "d",
        options: ["global", "local"],
        description: "Save in your data folder or in the project",
      },
      json,
    },
    run({ args }) {
      if (args.session === "") throw new Error("--session needs a session id.")
      if (args.dir && name === "off") throw new Error("-d goes with on. Nothing was changed.")
      const place = { project: here(), sessionID: args.session }
      for (const scope of chosenScopes(args)) setSwitch(scope, place, name === "on", args.dir)
      const recording = recordingAt(place)
      return print(args.json, recording, describeRecording(recording, name === "off"))
    },
  }) as CommandDef
}

export default defineCommand({
  meta: { name: "trace", description: "Record model requests, and read, export or import the traces" },
  subCommands: {
    list,
    show,
    export: exportCommand,
    import: importCommand,
    on: switchCommand("on", "Start recording"),
    off: switchCommand("off", "Stop recording"),
  },
})
