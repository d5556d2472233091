import type { VNode } from "preact"
import { useContext } from "preact/hooks"
import { plural } from "../../../base/format.ts"
import type { Conversation, Message } from "../../../trace/conversation.ts"
import type { Inspection } from "../../../trace/inspect.ts"
import { bodyText } from "../../../trace/shown.ts"
import { formatCount } from "../format.ts"
import { Sought } from "../marks.tsx"
import { Fold, Text } from "../widgets.tsx"
import { holds, Parts } from "./parts.tsx"

type Props = {
  conversation: Conversation
  /** Messages that the last request had too start folded, so that what is new comes first. */
  changes?: Inspection["changes"]
  live: boolean
}

export function ConversationView({ conversation, changes, live }: Props): VNode {
  const { tools, messages, reply, unread } = conversation
  const sought = useContext(Sought)
  return (
    <div class="conversation">
      {tools.length > 0 && (
        <Fold label={plural(tools.length, "tool")} hint={tools.map(({ name }) => name).join(", ")}>
          {tools.map(({ name, description, schema }) => (
            <Fold key={name} label={<code>{name}</code>} hint={description}>
              <Text text={description} />
              <Text code text={bodyText(schema)} />
            </Fold>
          ))}
        </Fold>
      )}
      {stretchesOf(messages, changes?.newMessages).map(({ isNew, indexes }) =>
        isNew ? (
          <Messages key={indexes[0]} indexes={indexes} all={messages} />
        ) : (
          <Fold
            key={indexes[0]}
            label={plural(indexes.length, "earlier message")}
            hint={`the same as in request ${changes?.since}`}
            open={indexes.some((index) => holds(messages[index]?.parts ?? [], sought))}
          >
            <Messages indexes={indexes} all={messages} />
          </Fold>
        ),
      )}
      <article class="message reply">
        <h3>{unread ? "Response body" : "Reply"}</h3>
        {unread && <Text code text={unread} />}
        {!unread && reply.length === 0 && (
          <p class="meta">{live ? "Nothing has arrived yet." : "The model said nothing."}</p>
        )}
        <Parts parts={reply} index={messages.length} all={messages} />
      </article>
    </div>
  )
}

type Stretch = { isNew: boolean; indexes: number[] }

function stretchesOf(messages: Message[], newMessages?: number[]): Stretch[] {
  const stretches: Stretch[] = []
  const added = new Set(newMessages ?? messages.keys())
  for (const index of messages.keys()) {
    const isNew = added.has(index)
    if (stretches.at(-1)?.isNew !== isNew) stretches.push({ isNew, indexes: [] })
    stretches.at(-1)?.indexes.push(index)
  }
  return stretches
}

export function Messages({ indexes, all }: { indexes: number[]; all: Message[] }): VNode {
  const sought = useContext(Sought)
  const view = (index: number): VNode => {
    const { role, parts = [] } = all[index] ?? {}
    const content = <Parts parts={parts} index={index} all={all} />
    const length = parts.reduce((sum, part) => sum + part.text.length, 0)
    return role === "system" ? (
      <Fold key={index} label="System prompt" hint={`${formatCount(length)} characters`} open={holds(parts, sought)}>
        {content}
      </Fold>
    ) : (
      <article key={index} class={`message ${role}`}>
        <h3>{role}</h3>
        {content}
      </article>
    )
  }
  return <>{indexes.map(view)}</>
}
