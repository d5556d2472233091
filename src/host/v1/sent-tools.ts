// The host describes tools alike to all agents, and drops the arguments of a call to a tool that it hid. So it keeps
// every tool as it is, and the request is changed on its way out.
import { sessionState } from "../../base/session-state.ts"
import type { ToolOffer } from "../offer.ts"
import { bringIn, unwantedTools } from "../rare-tools.ts"
import { childDescription } from "../trims.ts"

/** An entry of a request's `tools`, as Anthropic and Responses, Chat Completions, and Google write it. */
type Declaration = { name?: string; description?: string; function?: Declaration; functionDeclarations?: Declaration[] }

type Choice = { leftOut: ToolOffer[]; isOurChild: boolean }

const choiceOf = sessionState<Choice>(() => ({ leftOut: [], isOurChild: false }))

export function chooseTools(
  sessionID: string,
  tools: ToolOffer[],
  { system, said, isOurChild }: { system: string; said: string; isOurChild: boolean },
): void {
  Object.assign(choiceOf(sessionID), { leftOut: unwantedTools(sessionID, tools, system, said), isOurChild })
}

/** A call to a tool that was left out brings them all in. */
export function noteCall(sessionID: string, tool: ToolOffer): void {
  const { leftOut } = choiceOf(sessionID)
  if (leftOut.includes(tool)) bringIn(sessionID, leftOut)
}

export function withChosenTools(sessionID: string, init?: RequestInit): RequestInit | undefined {
  const { leftOut, isOurChild } = choiceOf(sessionID)
  const names = leftOut.map(({ name }) => name)
  const text = init?.body
  if (typeof text !== "string" || !text.includes('"tools":[')) return init
  if (!isOurChild && !names.some((name) => text.includes(`"name":"${name}"`))) return init
  // AWS signs the body.
  if (new Headers(init?.headers).has("x-amz-date")) return init

  const chosen = (declarations: Declaration[]): Declaration[] =>
    declarations.flatMap((each) => {
      if (each.functionDeclarations) return { ...each, functionDeclarations: chosen(each.functionDeclarations) }
      const tool = each.function ?? each
      const { name = "" } = tool
      if (isOurChild) tool.description &&= childDescription(name, tool.description)
      return names.includes(name) ? [] : each
    })
  const body: { tools?: Declaration[] } = JSON.parse(text)
  const tools = chosen(body.tools ?? [])
  // Providers refuse an empty list, and an agent that has no other tool wants these.
  const isEmpty = tools.flatMap((each) => each.functionDeclarations ?? each).length === 0
  return isEmpty ? init : { ...init, body: JSON.stringify({ ...body, tools }) }
}
