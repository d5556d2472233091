// The host drops the arguments of a call to a tool that it hid. So it keeps every tool, and the request loses them.
import { sessionState } from "../../base/session-state.ts"
import type { ToolOffer } from "../offer.ts"
import { bringIn, unwantedTools } from "../rare-tools.ts"

/** An entry of a request's `tools`, as Anthropic and Responses, Chat Completions, and Google write it. */
type Declaration = { name?: string; function?: { name?: string }; functionDeclarations?: Declaration[] }

const stateOf = sessionState<{ leftOut: ToolOffer[] }>(() => ({ leftOut: [] }))

export function chooseTools(sessionID: string, tools: ToolOffer[], history: { info: any; parts: any[] }[]): void {
  const said = (): string =>
    history
      .flatMap(({ info, parts }) => (info.role === "user" ? parts : []))
      .flatMap(({ type, text, ignored }) => (type === "text" && !ignored ? text : []))
      .join("\n")
  stateOf(sessionID).leftOut = unwantedTools(sessionID, tools, said)
}

/** A call to a tool that was left out brings them all in. */
export function noteCall(sessionID: string, tool: ToolOffer): void {
  const { leftOut } = stateOf(sessionID)
  if (leftOut.includes(tool)) bringIn(sessionID, leftOut)
}

export function withoutUnwantedTools(sessionID: string, init?: RequestInit): RequestInit | undefined {
  const names = stateOf(sessionID).leftOut.map(({ name }) => name)
  const text = init?.body
  if (typeof text !== "string" || !names.some((name) => text.includes(`"name":"${name}"`))) return init
  // AWS signs the body.
  if (new Headers(init?.headers).has("x-amz-date")) return init

  const kept = (declarations: Declaration[]): Declaration[] =>
    declarations
      .filter((each) => !names.includes(each.function?.name ?? each.name ?? ""))
      .map((each) =>
        each.functionDeclarations ? { ...each, functionDeclarations: kept(each.functionDeclarations) } : each,
      )
  const body: { tools?: Declaration[] } = JSON.parse(text)
  const tools = kept(body.tools ?? [])
  // Providers refuse an empty list, and an agent that has no other tool wants these.
  const isEmpty = tools.flatMap((each) => each.functionDeclarations ?? each).length === 0
  return isEmpty ? init : { ...init, body: JSON.stringify({ ...body, tools }) }
}
