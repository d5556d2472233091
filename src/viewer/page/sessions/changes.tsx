import type { VNode } from "preact"
import type { Piece } from "../../../trace/edits.ts"
import type { Inspection } from "../../../trace/inspect.ts"
import { formatShare } from "../format.ts"
import { Messages } from "./conversation-view.tsx"

export function Changes({ request: { changes, conversation } }: { request: Inspection }): VNode {
  if (!changes || !conversation)
    return <p class="meta">There is no earlier request that the model read, to compare this one with.</p>
  const { since, refused, cacheBreak, rewrites, sharedPrefix, newMessages, droppedMessages, settings, tools } = changes
  const { usage, messages } = conversation
  const verdict = cacheBreak ? `The cached prefix broke in ${cacheBreak.where}.` : "The cached prefix holds."
  const changedTools = Object.entries(tools).filter(([, names]) => names.length > 0)
  return (
    <>
      <p class={refused ? "note" : cacheBreak ? "note warning" : "note success"}>
        <b>{refused ? "This request was refused, so it left the cache as it was." : verdict}</b> The first{" "}
        {formatShare(sharedPrefix)} of this request repeats request {since}.
        {usage && ` The provider read ${formatShare(usage.cacheRead, usage.input)} from its cache.`}
      </p>
      {rewrites.map(({ where, pieces }, index) => (
        <div key={index}>
          <p class="meta">In {where}</p>
          <pre class="break">{pieces.map(pieceView)}</pre>
        </div>
      ))}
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
            {messages.length - newMessages.length} kept, {newMessages.length} new
            {droppedMessages > 0 && `, ${droppedMessages} gone or rewritten`}
          </dd>
        </div>
      </dl>
      <div class="conversation">
        <Messages indexes={newMessages} all={messages} />
      </div>
    </>
  )
}

function pieceView(piece: Piece): VNode {
  if ("same" in piece) return <span class="meta">{piece.same}</span>
  return (
    <>
      {piece.before && <del>{visible(piece.before)}</del>}
      {piece.after && <ins>{visible(piece.after)}</ins>}
    </>
  )
}

/** A change of spacing breaks a cache like any other, and would not show. */
function visible(text: string): string {
  return text.trim()
    ? text
    : text.replaceAll(" ", "·").replaceAll("\t", "→").replaceAll("\r", "␍").replaceAll("\n", "↵\n")
}
