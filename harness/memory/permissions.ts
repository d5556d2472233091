import { relative } from "node:path"
import { checkoutOf } from "../../src/base/project.ts"
import { meaning } from "../../src/host/errors.ts"
import type { Rule, ToolCall } from "../../src/host/port.ts"
import { actionFor, matches } from "../../src/host/rules.ts"
import { agentOf, type LiveTurn } from "./state.ts"

export type Actor = Pick<LiveTurn, "world" | "session" | "agent" | "signal" | "watch">

/** What a tool is handed when this session calls it. */
export function toolCall(actor: Actor, progress: ToolCall["progress"] = () => {}): ToolCall {
  const { id: sessionID, directory } = actor.session.info
  const { agent, signal } = actor
  return { sessionID, agent, directory, signal, progress, permit: (request) => permit(actor, request) }
}

/** True when the rules leave nothing of this permission, so that its tools are not offered. */
export function isWithheld(actor: Actor, permission: string): boolean {
  const last = rulesOf(actor).findLast((rule) => matches(rule.permission, permission))
  return last?.pattern === "*" && last.action === "deny"
}

export function topOf(directory: string): string {
  return checkoutOf(directory) ?? directory
}

function rulesOf(actor: Actor): Rule[] {
  return [...agentOf(actor).rules, ...actor.session.info.rules]
}

async function permit(actor: Actor, { permission, patterns: given }: Parameters<ToolCall["permit"]>[0]): Promise<void> {
  const { directory } = actor.session.info
  const isFile = permission === "read" || permission === "edit"
  const patterns = isFile ? given.map((path) => relative(topOf(directory), path)) : given
  const actions = patterns.map((pattern) => actionFor(rulesOf(actor), permission, pattern))
  const what = `${permission} (${patterns.join(", ")})`
  if (actions.includes("deny")) throw meaning("REFUSED", new Error(`A rule denies ${what}`))
  if (!actions.includes("ask")) return
  if (!actor.world.headless && (await askUser(actor, permission, patterns, what))) return
  throw Object.assign(meaning("REFUSED", new Error(`The user rejected ${what}`)), { rejected: what })
}

async function askUser(actor: Actor, permission: string, patterns: string[], what: string): Promise<boolean> {
  const { world, session, signal, watch } = actor
  signal.throwIfAborted()
  const { promise, resolve: answer, reject } = Promise.withResolvers<boolean>()
  const id = crypto.randomUUID()
  const { id: sessionID, directory } = session.info
  world.prompts.set(id, { id, sessionID, directory, permission, patterns, answer })
  signal.addEventListener("abort", () => reject(signal.reason))
  watch({ kind: "asking", requestID: id, what })
  return promise.finally(() => {
    world.prompts.delete(id)
    watch({ kind: "answered", requestID: id })
  })
}
