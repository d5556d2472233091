import type { VNode } from "preact"
import { useEffect, useRef } from "preact/hooks"
import { plural } from "../../../base/format.ts"
import type { Conversation, Message, Part } from "../../../trace/conversation.ts"
import { fields, parseBody } from "../../../trace/formats/wire.ts"
import type { Inspection } from "../../../trace/inspect.ts"
import { formatCount } from "../format.ts"
import { Fold, Text } from "../widgets.tsx"

/** A longer tool call or result starts folded. */
const OPEN_LENGTH = 1200

type Props = {
  conversation: Conversation
  /** Messages that the last request had too start folded, so that what is new comes first. */
  changes?: Inspection["changes"]
  /** Text that a search found here: parts that hold it start open. */
  find: string
}

export function ConversationView({ conversation, changes, find }: Props): VNode {
  const { tools, messages, reply } = conversation
  const root = useRef<HTMLDivElement>(null)
  useEffect(() => root.current?.querySelector(".found")?.scrollIntoView({ block: "center" }), [find])
  const stretches = stretchesOf(messages, changes?.newMessages)
  const list = (some: Message[]): VNode => <Messages messages={some} all={messages} find={find} />

  return (
    <div class="conversation" ref={root}>
      {tools.length > 0 && (
        <Fold label={plural(tools.length, "tool")} hint={tools.map(({ name }) => name).join(", ")}>
          {tools.map(({ name, description, schema }) => (
            <Fold key={name} label={<code>{name}</code>} hint={description}>
              <Text text={description} />
              <Text code text={JSON.stringify(schema, null, 2) ?? ""} />
            </Fold>
          ))}
        </Fold>
      )}
      {stretches.map(({ isNew, members }, index) =>
        isNew ? (
          list(members)
        ) : (
          <Fold
            key={index}
            label={plural(members.length, "earlier message")}
            hint={`the same as in request ${changes?.since}`}
            open={members.some(({ parts }) => parts.some((part) => holds(part, find)))}
          >
            {list(members)}
          </Fold>
        ),
      )}
      <article class="message reply">
        <h3>Reply</h3>
        {reply.length === 0 && <p class="meta">Nothing has arrived.</p>}
        {reply.map((part, index) => (
          <PartView key={index} part={part} all={messages} find={find} />
        ))}
      </article>
    </div>
  )
}

type Stretch = { isNew: boolean; members: Message[] }

function stretchesOf(messages: Message[], newMessages?: number[]): Stretch[] {
  const stretches: Stretch[] = []
  for (const [index, message] of messages.entries()) {
    const isNew = newMessages?.includes(index) ?? true
    if (stretches.at(-1)?.isNew !== isNew) stretches.push({ isNew, members: [] })
    stretches.at(-1)?.members.push(message)
  }
  return stretches
}

/** By name, with real line breaks: as JSON, a file's content would be one long line. */
function Arguments({ text }: { text: string }): VNode {
  const named = Object.entries(fields(parseBody(text)))
  if (named.length === 0) return <Text code text={text} />
  return (
    <dl class="arguments">
      {named.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>
            <Text code text={typeof value === "string" ? value : JSON.stringify(value, null, 2)} />
          </dd>
        </div>
      ))}
    </dl>
  )
}

type Context = { all: Message[]; find: string }

export function Messages({ messages, all, find }: Context & { messages: Message[] }): VNode {
  const view = ({ role, parts }: Message, index: number): VNode => {
    const content = parts.map((part, at) => <PartView key={at} part={part} all={all} find={find} />)
    const length = parts.reduce((sum, part) => sum + part.text.length, 0)
    return role === "system" ? (
      <Fold
        key={index}
        label="System prompt"
        hint={`${formatCount(length)} characters`}
        open={parts.some((part) => holds(part, find))}
      >
        {content}
      </Fold>
    ) : (
      <article key={index} class={`message ${role}`}>
        <h3>{role}</h3>
        {content}
      </article>
    )
  }
  return <>{messages.map(view)}</>
}

function holds(part: Part, find: string): boolean {
  return find !== "" && part.text.toLowerCase().includes(find.toLowerCase())
}

function PartView({ part, all, find }: Context & { part: Part }): VNode {
  const found = holds(part, find)
  const kind = `${part.kind}${found ? " found" : ""}`
  const open = found || part.text.length <= OPEN_LENGTH
  switch (part.kind) {
    case "text":
      return (
        <div class={found ? "found" : undefined}>
          <Text text={part.text} />
        </div>
      )
    case "reasoning":
      return (
        <Fold label="Reasoning" kind={kind} hint={part.text || "not shown by the provider"} open={found}>
          <Text text={part.text} />
        </Fold>
      )
    case "tool-call":
      return (
        <Fold label={<code>→ {part.name}</code>} kind={kind} hint={part.text} open={open}>
          <Arguments text={part.text} />
        </Fold>
      )
    case "tool-result": {
      const call = all.flatMap(({ parts }) => parts).find((other) => other.kind === "tool-call" && other.id === part.id)
      const label = (
        <code class={part.failed ? "failure" : undefined}>
          ← {call && "name" in call ? call.name : "result"}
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
        <Fold label={part.name} kind={kind} open={found}>
          <Arguments text={part.text} />
        </Fold>
      )
  }
}
