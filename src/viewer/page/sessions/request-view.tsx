import type { VNode } from "preact"
import { useRef } from "preact/hooks"
import { formatDuration } from "../../../base/format.ts"
import type { Inspection } from "../../../trace/inspect.ts"
import { bodyText, phrasePattern } from "../../../trace/shown.ts"
import { api, useApi } from "../client.ts"
import { formatCount, formatShare } from "../format.ts"
import { Marked, Sought } from "../marks.tsx"
import { href, type Route } from "../route.ts"
import { Fold, Pending, Tabs, Text } from "../widgets.tsx"
import { Changes } from "./changes.tsx"
import { ConversationView } from "./conversation-view.tsx"
import { useEndInView, useIdleFocus, useMarkInView } from "./scrolling.ts"

type Props = {
  name: string
  seq: number
  route: Route
  /** Changes while the response is arriving. */
  revision: string
  /** The requests after this one came while the page was following the session. */
  followedAfter?: number
}

export function RequestView({ name, seq, route, revision, followedAfter = Infinity }: Props): VNode {
  const loaded = useApi<Inspection>(api`/sessions/${name}/requests/${seq}`, undefined, { keep: true, revision })
  const request = loaded.data
  if (!request) return <Pending of={loaded} what={`request ${seq}`} />

  const { record, conversation } = request
  const tabs = [
    { name: "conversation", label: "Conversation" },
    { name: "changes", label: "Changes" },
    { name: "raw", label: "Raw" },
  ].slice(conversation ? 0 : 2)
  const tab = (tabs.find((known) => known.name === route.query.get("tab")) ?? tabs[0])?.name ?? "raw"
  const [q, part] = [route.query.get("q")?.trim(), route.query.get("part")]
  const link = (to: string): string => href(["sessions", name, route.item], { tab: to, q, part })
  // The Raw tab holds the phrase as JSON spells it.
  const sought = q ? phrasePattern(q, ...(tab === "raw" ? [JSON.stringify(q).slice(1, -1)] : [])) : undefined

  return (
    <section class="request" aria-label="Request">
      <RequestHeader request={request} />
      <Tabs tabs={tabs} current={tab} link={link} />
      {q && (
        <p class="line meta sought">
          <span class="grow">Marking “{q}”</span>
          <a href={href(["search"], { q })}>All results</a>
          <a href={href(["sessions", name, route.item], { tab })}>Clear</a>
        </p>
      )}
      <Sought.Provider value={sought}>
        <RequestBody
          key={`${record.seq} ${tab} ${q}`}
          request={request}
          tab={tab}
          part={part}
          changesLink={link("changes")}
          startsAtEnd={!q && tab === "conversation" && Boolean(record.seq > followedAfter || request.entry.writer)}
        />
      </Sought.Provider>
    </section>
  )
}

type BodyProps = { request: Inspection; tab: string; part: string | null; changesLink: string; startsAtEnd: boolean }

function RequestBody({ request, tab, part, changesLink, startsAtEnd }: BodyProps): VNode {
  const { record, entry, stream, conversation, changes } = request
  const panel = useRef<HTMLDivElement>(null)
  useIdleFocus(panel)
  useMarkInView(panel, part)
  useEndInView(panel, `${stream?.length} ${entry.writer}`, startsAtEnd)
  return (
    <div class="panel-body" ref={panel} tabIndex={-1}>
      {entry.problem && (
        <p class="note failure">
          <Marked text={conversation?.error ?? entry.problem} />
        </p>
      )}
      {record.truncated && <p class="note warning">Only the first 32 MB were kept.</p>}
      {tab === "conversation" && changes?.cacheBreak && !changes.refused && (
        <p class="note warning">
          The cached prefix broke in {changes.cacheBreak.where}. <a href={changesLink}>See what changed</a>
        </p>
      )}
      {tab === "conversation" && conversation && (
        <ConversationView conversation={conversation} changes={changes} live={Boolean(entry.writer)} />
      )}
      {tab === "changes" && <Changes request={request} />}
      {tab === "raw" && <Raw request={request} />}
    </div>
  )
}

function RequestHeader({ request: { record, entry, conversation } }: { request: Inspection }): VNode {
  const { usage } = conversation ?? {}
  const facts = [
    record.response.status > 0 ? `HTTP ${record.response.status}` : "no response",
    entry.ms === undefined ? (entry.writer ? "arriving" : "interrupted") : formatDuration(entry.ms),
    record.response.status > 0 && `first byte ${formatDuration(record.respondedAt - record.startedAt)}`,
    usage && `${formatCount(usage.input)} in, ${formatShare(usage.cacheRead, usage.input)} cached`,
    usage && `${formatCount(usage.output)} out${usage.reasoning ? `, ${formatCount(usage.reasoning)} reasoning` : ""}`,
    conversation?.finish,
  ]
  return (
    <header>
      <div class="line">
        <h2>Request {record.seq}</h2>
        <span class="grow">{record.model}</span>
        <span class="count">{conversation?.format ?? "unknown format"}</span>
      </div>
      <p class="meta">{facts.filter(Boolean).join(" · ")}</p>
    </header>
  )
}

function Raw({ request: { record, stream } }: { request: Inspection }): VNode {
  const { request, response } = record
  const headers = (all: Record<string, string>): VNode => (
    <Text
      code
      text={Object.entries(all)
        .map(([name, value]) => `${name}: ${value}`)
        .join("\n")}
    />
  )
  const body = (value: unknown): VNode => <Text code text={bodyText(value)} />
  return (
    <>
      <Text code text={`${request.method} ${request.url}`} />
      <Fold label="Request headers">{headers(request.headers)}</Fold>
      <Fold label="Request body" open>
        {body(request.body)}
      </Fold>
      <Fold label="Response headers">{headers(response.headers)}</Fold>
      <Fold label={response.streamed ? "Response stream" : "Response body"} open>
        {body(stream ?? response.body)}
      </Fold>
    </>
  )
}
