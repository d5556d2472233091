import type { VNode } from "preact"

import type { Inspection } from "../../../trace/inspect.ts"
import { formatShare } from "../format.ts"
import { Messages } from "./conversation-view.tsx"

export function Changes({ request: { changes, conversation } }: { request: Inspection }): VNode {
  if (!changes || !conversation) return <p class="meta">There is no earlier request to compare this one with.</p>
  const { since, cacheBreak, sharedPrefix, newMessages, droppedMessages, settings, tools } = changes
  const { usage, messages } = conversation
  const added = newMessages.flatMap((index) => messages[index] ?? [])
  const changedTools = Object.entries(tools).filter(([, names]) => names.length > 0)
  return (
    <>
      <p class={cacheBreak ? "note warning" : "note success"}>
        <b>{cacheBreak ? `The cached prefix broke in ${cacheBreak.where}.` : "The cached prefix holds."}</b> The first{" "}
        {formatShare(sharedPrefix)} of this request repeats request {since}.
        {usage && ` The provider read ${formatShare(usage.cacheRead, usage.input)} from its cache.`}
      </p>
      {cacheBreak && (
        <pre class="break">
          {cacheBreak.lead && <span class="meta">…{cacheBreak.lead}</span>}
          {cacheBreak.before && <del>{cacheBreak.before}</del>}
          {cacheBreak.after && <ins>{cacheBreak.after}</ins>}
        </pre>
      )}
      <dl class="differences">
        {changedTools.map(([how, names]) => (
          <div key={how}>
            <dt>Tools {how}</dt>
            <dd>
              <code>{names.join(", ")}</code>
            </dd>
          </div>
        ))}
        {settings.map(({ name, before, after }) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>
              {before && <del>{before}</del>} {after && <ins>{after}</ins>}
            </dd>
          </div>
        ))}
        <div>
          <dt>Messages</dt>
          <dd>
            {messages.length - added.length} kept, {added.length} new
            {droppedMessages > 0 && `, ${droppedMessages} gone or rewritten`}
          </dd>
        </div>
      </dl>
      <div class="conversation">
        <Messages messages={added} all={messages} find="" />
      </div>
    </>
  )
}
