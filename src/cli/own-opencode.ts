import { pathToFileURL } from "node:url"
import { packagePath } from "../base/paths.ts"
import type { Project } from "../base/project.ts"
import { runShell } from "../base/shell.ts"
import { asShellText } from "../base/shell-syntax.ts"
import { parseJsonc } from "../config/jsonc.ts"
import { hostFolders, pluginEntries } from "../config/plugin-lists.ts"
import { CHANNEL_VARIABLE, type Order, type OrderResult, orderResults, orders } from "../headless/mailbox.ts"
import { journal } from "../journal/database.ts"
import { followRun } from "../journal/follow.ts"
import type { StoredRun } from "../journal/runs.ts"
import { findOpenCode } from "./opencode.ts"
import { isOurs } from "./registration.ts"

const POLL_MS = 200
const ANSWER_TIMEOUT_MS = 300_000
const CLOSE_TIMEOUT_MS = 15_000

export type OwnOpenCode = {
  /** Gives the id of the run that the order started. */
  order(order: Order): Promise<string>
  /** Waits for a run's end, showing it to `watch` meanwhile. */
  follow(runID: string, watch: (run: StoredRun) => void | Promise<void>): Promise<StoredRun>
  /** Resolves, with its last words, when the process has ended. */
  ended: Promise<string>
  close(): Promise<void>
}

/** Starts the OpenCode on PATH to do this process's work. It dies with this process, however that ends. */
export async function startOpenCode(project: Project, title: string, model?: string): Promise<OwnOpenCode> {
  const { problem } = journal()
  if (problem) throw new Error(problem)
  const { binary, generation } = await findOpenCode()
  const channel = `opencode-ultra-${crypto.randomUUID()}`
  const flags = [
    ...(generation === 2 ? ["--standalone"] : []),
    ...(model ? [`--model=${model}`] : []),
    `--title=${title}`,
  ]
  const killer = new AbortController()
  const env = { PWD: project.directory, [CHANNEL_VARIABLE]: channel, ...pluginForThisRun(project) }
  const command = [binary, "run", ...flags, channel].map((word) => asShellText(word, "")).join(" ")

  let lastWords: string | undefined
  const ended = runShell(command, { directory: project.directory, signal: killer.signal, env })
    .then(({ output }) => output.split("\n").slice(-8).join("\n"), String)
    .then((words) => {
      lastWords = words
      return words
    })

  async function send(order: Order): Promise<OrderResult> {
    const key = `${channel}/${crypto.randomUUID()}`
    orders.put(key, order)
    try {
      for (const deadline = Date.now() + ANSWER_TIMEOUT_MS; Date.now() < deadline; await Bun.sleep(POLL_MS / 2)) {
        const result = orderResults.get(key)
        if (result) return result
        if (lastWords !== undefined)
          throw new Error(`OpenCode ended without doing the work. Try "doctor". It said:\n${lastWords}`)
      }
      killer.abort()
      throw new Error('OpenCode did not answer. Try "doctor".')
    } finally {
      orders.delete(key)
      orderResults.delete(key)
    }
  }

  await send({ action: "ping" })
  return {
    ended,
    async order(order) {
      const { runID, error } = await send(order)
      if (!runID) throw new Error(error)
      return runID
    },
    async follow(runID, watch) {
      const latest = followRun(runID)
      for (;;) {
        const run = latest()
        if (!run) throw new Error(`${runID} is not in the journal. Is the disk full?`)
        await watch(run)
        if (run.status !== "running" || lastWords !== undefined) return run
        await Bun.sleep(POLL_MS)
      }
    },
    async close() {
      if (lastWords !== undefined) return
      orders.put(`${channel}/close`, { action: "close" })
      const timer = setTimeout(() => killer.abort(), CLOSE_TIMEOUT_MS)
      await ended.finally(() => clearTimeout(timer))
    },
  }
}

/** A CI machine need not run `install` first. */
function pluginForThisRun(project: Project): Record<string, string> {
  if (pluginEntries("opencode", [...hostFolders(), ...hostFolders(project)]).some(isOurs)) return {}
  const { table } = parseJsonc(process.env.OPENCODE_CONFIG_CONTENT ?? "")
  const plugin = new Set([...(Array.isArray(table.plugin) ? table.plugin : []), pathToFileURL(packagePath()).href])
  return { OPENCODE_CONFIG_CONTENT: JSON.stringify({ ...table, plugin: [...plugin] }) }
}
