import type { VNode } from "preact"
import { useEffect, useRef } from "preact/hooks"
import { plural } from "../../../base/format.ts"
import type { Conversation, Message, Part } from "../../../trace/conversation.ts"
import { formatCount, indentJson } from "../format.ts"
import { Fold, Text } from "../widgets.tsx"

/** A longer tool call or result starts folded. */
const OPEN_LENGTH = 1200

type Props = {
  conversation: Conversation
  /** How many messages the request `since` had too. They start folded, so that what is new comes first. */
  repeated: number
  since?: number
  /** Text that a search found here: parts that hold it start open. */
  find: string
}

export function ConversationView({ conversation, repeated, since, find }: Props): VNode {
  const { tools, messages, reply } = conversation
  const root = useRef<HTMLDivElement>(null)
  useEffect(() => root.current?.querySelector(".found")?.scrollIntoView({ block: "center" }), [find])
  const old = messages.slice(0, repeated)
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
      {old.length > 0 && (
        <Fold
          label={plural(old.length, "earlier message")}
          hint={`the same as in request ${since}`}
          open={old.some(({ parts }) => parts.some((part) => holds(part, find)))}
        >
          {list(old)}
        </Fold>
      )}
      {list(messages.slice(repeated))}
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
          <Text code text={indentJson(part.text)} />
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
          <Text code text={indentJson(part.text)} />
        </Fold>
      )
  }
}
