import type { VNode } from "preact"
import { useContext } from "preact/hooks"
import type { Message, Part } from "../../../trace/conversation.ts"
import { argumentsOf, formsOf } from "../../../trace/shown.ts"
import { Marked, Sought } from "../marks.tsx"
import { Fold, Text } from "../widgets.tsx"

/** A longer tool call or result starts folded. */
const OPEN_LENGTH = 1200

const toolsCalled = new WeakMap<Message[], Map<string, string>>()

/** The tools' names by call. Each result asks, and a long conversation has thousands. */
function toolsCalledIn(all: Message[]): Map<string, string> {
  const known =
    toolsCalled.get(all) ??
    new Map(
      all.flatMap(({ parts }) => parts.flatMap((part) => (part.kind === "tool-call" ? [[part.id, part.name]] : []))),
    )
  toolsCalled.set(all, known)
  return known
}

export function holds(parts: Part[], sought: RegExp | undefined): boolean {
  return sought !== undefined && parts.flatMap(formsOf).some((text) => sought.test(text))
}

/** The parts of message `index` of `all`. The reply comes after the last, and is never cut, as it may be growing. */
export function Parts({ parts, index, all }: { parts: Part[]; index: number; all: Message[] }): VNode {
  return (
    <>
      {parts.map((part, at) => (
        <div key={at} data-part={`${index}.${at}`}>
          <PartView part={part} all={all} uncut={index === all.length} />
        </div>
      ))}
    </>
  )
}

function PartView({ part, all, uncut }: { part: Part; all: Message[]; uncut: boolean }): VNode {
  const found = holds([part], useContext(Sought))
  const kind = `${part.kind}${found ? " found" : ""}`
  const open = found || part.text.length <= OPEN_LENGTH
  switch (part.kind) {
    case "text":
      return (
        <div class={found ? "found" : undefined}>
          <Text text={part.text} uncut={uncut} />
        </div>
      )
    case "reasoning":
      return (
        <Fold label="Reasoning" kind={kind} hint={part.text || "not shown by the provider"} open={found}>
          <Text text={part.text} uncut={uncut} />
        </Fold>
      )
    case "tool-call": {
      const label = (
        <code>
          → <Marked text={part.name} />
        </code>
      )
      return (
        <Fold label={label} kind={kind} hint={part.text} open={open}>
          <Arguments json={part.text} />
        </Fold>
      )
    }
    case "tool-result": {
      const label = (
        <code class={part.failed ? "failure" : undefined}>
          ← {toolsCalledIn(all).get(part.id) ?? "result"}
          {part.failed && " failed"}
        </code>
      )
      return (
        <Fold label={label} kind={kind} hint={part.text} open={open}>
          <Text code text={part.text} />
        </Fold>
      )
    }
    case "other":
      return (
        <Fold label={<Marked text={part.name} />} kind={kind} open={found}>
          <Arguments json={part.text} />
        </Fold>
      )
  }
}

/** By name, unless the JSON is incomplete or is itself what a search matched. */
function Arguments({ json }: { json: string }): VNode {
  const sought = useContext(Sought)
  const named = argumentsOf(json)
  const onlyAsJson = sought?.test(json) && !named.some(({ text }) => sought.test(text))
  if (named.length === 0 || onlyAsJson) return <Text code text={json} />
  return (
    <dl class="arguments">
      {named.map(({ name, text }) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>
            <Text code text={text} />
          </dd>
        </div>
      ))}
    </dl>
  )
}
