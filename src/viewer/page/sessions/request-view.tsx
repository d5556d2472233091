import type { VNode } from "preact"
import { formatDuration } from "../../../base/format.ts"
import type { Entry } from "../../../trace/entry.ts"
import type { Inspection } from "../../../trace/inspect.ts"
import { api, useApi } from "../client.ts"
import { formatCount, formatShare } from "../format.ts"
import { useNow } from "../hooks.ts"
import { href, type Route } from "../route.ts"
import { Fold, Pending, Tabs, Text } from "../widgets.tsx"
import { Changes } from "./changes.tsx"
import { ConversationView } from "./conversation-view.tsx"

/** An unfinished request older than this was cut off by a crash, and no longer grows. */
const STREAMING_MS = 60 * 60 * 1000

type Props = { name: string; seq: number; entry?: Entry; route: Route }

export function RequestView({ name, seq, entry, route }: Props): VNode {
  const streaming = entry !== undefined && entry.ms === undefined && Date.now() - entry.at < STREAMING_MS
  const now = useNow(streaming ? 1000 : undefined)
  const revision = streaming ? `${Math.floor(now / 1000)}` : ""
  const loaded = useApi<Inspection>(api`/sessions/${name}/requests/${seq}`, undefined, { keep: true, revision })
  const request = loaded.data
  if (!request) return <Pending of={loaded} what={`request ${seq}`} />

  const { record, conversation, changes } = request
  const tabs = [
    { name: "conversation", label: "Conversation" },
    { name: "changes", label: "Changes" },
    { name: "raw", label: "Raw" },
  ].slice(conversation ? 0 : 2)
  const tab = (tabs.find((known) => known.name === route.query.get("tab")) ?? tabs[0])?.name ?? "raw"
  const link = (to: string): string => href(["sessions", name, route.item], { tab: to })

  return (
    <section class="request" aria-label="Request">
      <RequestHeader request={request} />
      <Tabs tabs={tabs} current={tab} link={link} />
      <div class="panel-body" key={`${record.seq} ${tab}`}>
        {request.entry.problem && <p class="note failure">{request.entry.problem}</p>}
        {record.truncated && <p class="note warning">Only the first 32 MB were kept.</p>}
        {tab === "conversation" && changes?.cacheBreak && (
          <p class="note warning">
            The cached prefix broke in {changes.cacheBreak.where}. <a href={link("changes")}>See what changed</a>
          </p>
        )}
        {tab === "conversation" && conversation && (
          <ConversationView conversation={conversation} changes={changes} find={route.query.get("q") ?? ""} />
        )}
        {tab === "changes" && <Changes request={request} />}
        {tab === "raw" && <Raw request={request} />}
      </div>
    </section>
  )
}

function RequestHeader({ request: { record, entry, conversation } }: { request: Inspection }): VNode {
  const { usage } = conversation ?? {}
  const facts = [
    `HTTP ${record.response.status}`,
    entry.ms === undefined ? "unfinished" : formatDuration(entry.ms),
    `first byte ${formatDuration(record.respondedAt - record.startedAt)}`,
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
  const body = (value: unknown): VNode => (
    <Text code text={typeof value === "string" ? value : (JSON.stringify(value, null, 2) ?? "")} />
  )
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
