import { sessionState } from "../../base/session-state.ts"
import type { ToolOffer } from "../offer.ts"
import { bringIn, unwantedTools } from "../rare-tools.ts"
import type { Instance } from "./context.ts"
import { logFailure } from "./log.ts"
import { textOf } from "./names.ts"

type State = {
  /** What the latest request left out, and one of our tools that it kept. */
  leftOut?: { tools: ToolOffer[]; carrier: string }
  /** By call id. */
  detours: Map<string, ToolOffer>
}

const stateOf = sessionState<State>(() => ({ detours: new Map() }))

/** Keeps rarely used tools out of a session's requests until they are wanted. Runs after our other hooks. */
export function registerRareTools({ ctx, offer }: Instance): Promise<unknown> {
  return Promise.all([
    ctx.session.hook("context", (request: any) => leaveOut(offer.tools, request).catch(logFailure("Choosing tools"))),
    ctx.tool.hook("execute.before", detour),
  ])
}

/** The tool that a call was really for, if it reached another. */
export function takeDetour(sessionID: string, callID: string): ToolOffer | undefined {
  const { detours } = stateOf(sessionID)
  const tool = detours.get(callID)
  detours.delete(callID)
  return tool
}

/** Tools that the agent or the turn may not use are gone from the request already, so none of them gets a detour. */
async function leaveOut(ours: ToolOffer[], request: any): Promise<void> {
  const state = stateOf(request.sessionID)
  state.leftOut = undefined
  const present = ours.filter(({ name }) => name in request.tools)
  const carrier = present.find((tool) => !tool.wanted)?.name
  if (!carrier) return

  const said = request.messages.flatMap(({ role, content }: any) => (role === "user" ? textOf(content) : [])).join("\n")
  const tools = unwantedTools(request.sessionID, present, textOf(request.system), said)
  state.leftOut = { tools, carrier }
  for (const { name } of tools) delete request.tools[name]
}

/** The host refuses a call to a tool that the request left out, so it is passed to one that was in. */
function detour(event: any): void {
  const { leftOut, detours } = stateOf(event.sessionID)
  const tool = leftOut?.tools.find(({ name }) => name === event.tool)
  if (!leftOut || !tool) return
  bringIn(event.sessionID, leftOut.tools)
  detours.set(event.id, tool)
  event.tool = leftOut.carrier
}
