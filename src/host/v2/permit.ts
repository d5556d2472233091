import { parse, relative } from "node:path"
import { listed } from "../../base/format.ts"
import { isInside } from "../../base/paths.ts"
import { meaning } from "../errors.ts"
import type { ToolCall } from "../port.ts"
import type { Context, Instance } from "./context.ts"
import { logFailure } from "./log.ts"
import { hostName } from "./names.ts"
import { show } from "./notices.ts"

type Request = Parameters<ToolCall["permit"]>[0]

const SPELLED_OUT_BY_HOST = ["shell", "read", "edit", "external_directory"]
const OURS = "opencode-ultra"
/** The first comes bare. Those of a rule and of an answer with a message come inside a tool's error. */
const REFUSALS = ["Permission.DeclinedError", "Permission.BlockedError", "Permission.CorrectedError"]

/** For a permission that it does not know, the TUI's prompt says only "Call tool". A notice says what is asked. */
export function explainPrompts({ ctx }: Instance): Promise<unknown> {
  return ctx.permission.hook("evaluate", async ({ sessionID, action, resources, metadata, effect }: any) => {
    if (effect !== "ask" || !metadata?.[OURS] || SPELLED_OUT_BY_HOST.includes(action)) return
    await show(ctx, sessionID, `${action} asks for: ${resources.join(", ")}`)
  })
}

/** `call` is the host's context of the running tool. */
export async function permit(ctx: Context, call: any, { permission, patterns, metadata }: Request): Promise<void> {
  const { sessionID, agent, messageID, id, signal } = call
  signal.throwIfAborted()
  const isFile = permission === "read" || permission === "edit"
  const resources =
    isFile || permission === "external_directory" ? patterns.map((path) => spell(ctx, path, isFile)) : patterns
  // The host would leave the prompt on screen after the turn was stopped.
  const withdraw = (): void => void rejectPending(ctx, sessionID, id).catch(logFailure("Withdrawing a prompt"))
  signal.addEventListener("abort", withdraw)
  try {
    await ctx.permission.assert({
      sessionID,
      agent,
      action: hostName(permission),
      resources,
      save: isFile ? ["*"] : resources,
      source: { type: "tool", messageID, id },
      metadata: { ...metadata, [OURS]: true },
    })
  } catch (error: any) {
    // The host takes our own withdrawal for the user's answer.
    signal.throwIfAborted()
    if (!REFUSALS.includes((error?.error ?? error)?._tag)) throw error
    // A plain refusal has no words, and the host ends the step only if it gets the same error back.
    if (!error.message) error.message = `The user refused ${permission} ${listed(resources)}`
    throw meaning("REFUSED", error)
  } finally {
    signal.removeEventListener("abort", withdraw)
  }
}

/** A path as the host's own tools put it to the rules: a file in the project is relative to the session's folder. */
function spell({ location }: Context, path: string, isFile: boolean): string {
  const project = location.project.directory
  const isOurs = isInside(location.directory, path) || (project !== parse(project).root && isInside(project, path))
  return (isFile && isOurs ? relative(location.directory, path) || "." : path).replaceAll("\\", "/")
}

async function rejectPending(ctx: Context, sessionID: string, callID: string): Promise<void> {
  const pending: any[] = await ctx.permission.list({ sessionID })
  const request = pending.find(({ source }) => source?.id === callID)
  if (request) await ctx.permission.reply({ sessionID, requestID: request.id, decision: "reject" })
}
