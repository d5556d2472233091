import { appendFileSync, existsSync, readFileSync } from "node:fs"
import { homedir } from "node:os"
import { delimiter, join } from "node:path"
import { z } from "zod"
import { findProject } from "../../../src/base/project.ts"
import { isMissingSession, isRefusal } from "../../../src/host/errors.ts"
import type { Offer, ToolOffer } from "../../../src/host/offer.ts"
import type { Host, Rule, ToolCall } from "../../../src/host/port.ts"

/**
 * A plugin with no behaviour of its own. It appends every moment to `~/seen.jsonl`, and makes the changes that
 * `~/plan.json` lists under the last line of the session's latest message. Its tools call the Host, and
 * shell commands find the programs in their instance's `bin` first.
 */
export function startPlugin(host: Host): Offer {
  record("started", { directory: host.directory, project: findProject(host.directory).directory })
  return {
    agents: [
      { name: "chief", description: "Leads", prompt: "You are the chief.", mode: "primary", rules: [] },
      { name: "deputy", description: "Stands in", prompt: "You are the deputy.", mode: "all", rules: [] },
      { name: "worker", description: "Works", prompt: "You are the worker.", mode: "subagent", rules: [] },
      { name: "renamed", description: "Ours", prompt: "Our words.", mode: "all", rules: [rule("bash", "deny")] },
      {
        name: "reader",
        description: "Reads",
        prompt: "You are the reader.",
        mode: "all",
        rules: [rule("*", "deny"), rule("read", "allow"), rule("webfetch", "allow"), rule("hidden", "allow")],
      },
    ],
    defaultAgent: "chief",
    demotedAgents: ["plan"],
    defaultRules: [rule("hidden", "deny"), rule("publish", "ask")],
    mcp: process.env.PROBE_MCP ? { docs: { url: process.env.PROBE_MCP } } : {},
    virtualModels: [{ id: "virtual/auto", name: "Auto" }],
    tools: [
      tool("host", ({ method, args = [] }) => (method === "headless" ? host.headless : (host as any)[method](...args))),
      tool("permit", ({ later, ...request }, call) => {
        const permit = () => call.permit(request).then(() => "permitted")
        return later === undefined ? permit() : void Bun.sleep(later).then(permit)
      }),
      tool("child", (args, call) => askChild(host, args, call)),
      tool("hidden", () => "found"),
      {
        name: "echo",
        description: "Says it back",
        input: z.object({ word: z.string().describe("What to say"), times: z.number().int().optional() }),
        async execute({ word }: any, { progress, signal, sessionID, agent, directory }) {
          if (typeof word !== "string") throw new Error("Give a word.")
          progress(`saying ${word}`)
          if (word === "forever") {
            record("waiting", { sessionID })
            await new Promise((stop) => signal.addEventListener("abort", stop))
          }
          record("echo", { sessionID, agent, directory, aborted: signal.aborted })
          return word
        },
      },
    ],
    commands: [
      { name: "tell", description: "Shows", execute: async (text) => ({ show: `Told: ${text}` }) },
      {
        name: "pass",
        description: "Sends",
        execute: async (text) => ({ send: `passed ${text}`, notes: ["A command's note."], agent: "deputy" }),
      },
    ],
    dispatch: (name, moment) => dispatch(host, name, moment),
    dispose: async () => record("disposed", { directory: host.directory }),
  }
}

const plans = new Map<string, any>()

async function dispatch(host: Host, name: string, moment: any): Promise<any> {
  const { sessionID, request, response } = moment
  const wire = name === "exchange" && { request: await request.body(), response: response.status }
  record(name, { ...moment, ...wire })

  const file = join(homedir(), "plan.json")
  const lastLine = name === "message" && moment.text.split("\n").at(-1)
  const planned = lastLine && existsSync(file) && JSON.parse(readFileSync(file, "utf8"))[lastLine]
  if (planned || moment.fromUser) plans.set(sessionID, planned || {})
  if (name === "shell")
    return { ...moment, env: { PATH: `${join(moment.directory, "bin")}${delimiter}${process.env.PATH}` } }
  const { show, append, untilAborted, ...change } = plans.get(sessionID)?.[name] ?? {}
  if (name === "idle") delete plans.get(sessionID)?.idle
  if (show) await host.show(sessionID, show)
  if (untilAborted) {
    await new Promise((stop) => moment.signal.addEventListener("abort", stop))
    record("released", { sessionID })
  }
  return { ...moment, ...change, ...(append && { text: moment.text + append }) }
}

async function askChild(host: Host, args: any, call: ToolCall): Promise<object> {
  const { text, agent = "worker", model = { model: "a/main" }, rules = [], directory, stopAt } = args
  const id = args.id ?? (await host.createChild({ parentID: call.sessionID, agent, title: "Child", rules, directory }))
  const stop = new AbortController()
  const turn = await host.ask(id, {
    text,
    agent,
    model,
    signal: AbortSignal.any([call.signal, stop.signal]),
    watch(event) {
      record("watch", { sessionID: id, ...event })
      if (event.kind === stopAt) stop.abort()
    },
  })
  return { id, turn, session: await host.session(id) }
}

function tool(name: string, run: (args: any, call: ToolCall) => unknown): ToolOffer {
  return {
    name,
    description: name,
    input: z.object({ json: z.string() }),
    async execute({ json }: any, call) {
      try {
        return JSON.stringify((await run(JSON.parse(json), call)) ?? null)
      } catch (error) {
        record("threw", { sessionID: call.sessionID, refusal: isRefusal(error), missing: isMissingSession(error) })
        throw error
      }
    },
  }
}

function rule(permission: string, action: Rule["action"]): Rule {
  return { permission, pattern: "*", action }
}

export function record(name: string, fields: object): void {
  appendFileSync(join(homedir(), "seen.jsonl"), `${JSON.stringify({ name, ...fields })}\n`)
}
