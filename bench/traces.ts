import { mkdtempSync, readdirSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { call, read } from "../harness/calls.ts"
import type { HostVersion } from "../harness/driver.ts"
import { createSandbox } from "../harness/sandbox.ts"
import { dataFolder } from "../src/base/paths.ts"
import { findProject } from "../src/base/project.ts"
import { openRecord } from "../src/trace/writer.ts"
import { startViewer } from "../src/viewer/server.ts"
import { type Figure, interleave, median } from "./figure.ts"

const OPENINGS = 101
const FAN_OUTS = 7
const CHILDREN = 8
/** Quicker than any hosted model, so that the share of recording is not flattered. */
const MODEL_MS = 300

export async function run(): Promise<Figure[]> {
  return [await opening(), await fanOut(1), await fanOut(2)]
}

/** What the page asks of the server to show a session: the tree, its newest requests, and the last one in full. */
async function opening(): Promise<Figure> {
  const home = mkdtempSync(join(tmpdir(), "ultra-bench-"))
  const dataHome = process.env.XDG_DATA_HOME
  process.env.XDG_DATA_HOME = home
  const viewer = await startViewer(findProject(home), 0)
  const get = async (path: string): Promise<any> => (await fetch(viewer.address.replace("/?", `/api${path}?`))).json()
  const open = (size: number) => async (): Promise<void> => {
    await get("/sessions")
    const { totals } = await get(`/sessions/ses_${size}`)
    const { record } = await get(`/sessions/ses_${size}/requests/${totals.lastSeq}`)
    if (totals.requests !== size || record.seq !== size) throw new Error(`Opened ${totals.requests} records of ${size}`)
  }
  try {
    for (const size of [10_000, 1000]) recordSession(`ses_${size}`, size)
    const times = await compare(OPENINGS, open(10_000), open(1000))
    return { figure: "Opening a trace of 10,000 records, against 1,000", ...times, unit: "ms", target: 1.25 }
  } finally {
    await viewer.stop()
    if (dataHome === undefined) delete process.env.XDG_DATA_HOME
    else process.env.XDG_DATA_HOME = dataHome
    rmSync(home, { recursive: true, force: true })
  }
}

export function recordSession(
  id: string,
  size: number,
  messages: object[] = [{ role: "user", content: "Carry on. ".repeat(100) }],
): void {
  const body = { model: "main", messages }
  const event = { choices: [{ delta: { content: "Done." }, finish_reason: "stop" }], usage: { prompt_tokens: 300 } }
  for (let count = 0; count < size; count++) {
    const at = Date.now()
    const record = openRecord(
      { store: dataFolder("traces"), id, project: "" },
      {
        agent: "sisyphus",
        model: "a/main",
        purpose: "agent",
        startedAt: at,
        respondedAt: at,
        request: { method: "POST", url: "http://127.0.0.1/v1/chat/completions", headers: {}, body },
        response: { status: 200, headers: {}, streamed: true },
      },
    )
    record.appendStream(`data: ${JSON.stringify(event)}\n\n`)
    record.finish({ endedAt: at })
  }
}

/** Eight children each read a file and answer, in one real host, with the session's switch on or off. */
async function fanOut(host: HostVersion): Promise<Figure> {
  const agents = Array.from({ length: CHILDREN }, (_, index) => ({
    id: `t${index}`,
    agent: "explore",
    prompt: "Look.",
  }))
  const sandbox = await createSandbox(host, {
    script({ parentID, results }) {
      const step = parentID ? read("README.md") : call("spawn_agent", { agents })
      return { delayMs: MODEL_MS, ...(results.length > 0 ? { text: "Finished." } : { calls: [step] }) }
    },
  })
  try {
    const server = await sandbox.serve()
    const round = (action: string) => async (): Promise<number> => {
      const session = await server.session()
      await session.command("trace", `${action} -s`)
      return timed(() => session.prompt("Go"))
    }
    const times = await compare(FAN_OUTS, round("on"), round("off"))
    const recorded = readdirSync(join(sandbox.env.XDG_DATA_HOME, "opencode-ultra", "traces")).length
    if (recorded !== (FAN_OUTS + 1) * (CHILDREN + 1)) throw new Error(`${recorded} sessions were recorded`)
    const figure = `A fan-out of ${CHILDREN} on OpenCode ${host} with recording, against without`
    return { figure, ...times, unit: "ms", target: 1.03 }
  } finally {
    await sandbox.dispose()
  }
}

/** Work that times only a part of itself gives that time. */
type Work = () => Promise<unknown>

async function compare(rounds: number, ...sides: [Work, Work]): Promise<{ ours: number; reference: number }> {
  const [ours, reference] = (await interleave(sides, rounds, timed)).map(median)
  return { ours, reference }
}

async function timed(work: Work): Promise<number> {
  const start = performance.now()
  const result = await work()
  return typeof result === "number" ? result : performance.now() - start
}
