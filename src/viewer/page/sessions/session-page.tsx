import type { VNode } from "preact"
import { formatDuration } from "../../../base/format.ts"
import type { Entry } from "../../../trace/entry.ts"
import type { Session } from "../../../trace/sessions.ts"
import type { SessionPage as Page } from "../../routes/sessions.ts"
import { api, useApi } from "../client.ts"
import { formatClock, formatCount, formatShare } from "../format.ts"
import { useCurrentInView, useKeys, useStepKeys } from "../hooks.ts"
import { go, href, type Route } from "../route.ts"
import { Empty, Pending, Stat } from "../widgets.tsx"
import { deleteSession, exportSession } from "./actions.ts"
import { RequestView } from "./request-view.tsx"
import { useEntries } from "./use-entries.ts"

type Props = { name: string; route: Route; descendants: Session[] }

/** With no request in the address, the page follows the newest. */
export function SessionPage({ name, route, descendants }: Props): VNode {
  const loaded = useApi<Page>(api`/sessions/${name}`, "traces")
  const page = loaded.data
  const { entries, loadEarlier } = useEntries(page)
  const newest = entries.findLast(({ purpose }) => purpose !== "title") ?? entries.at(-1)
  const seq = route.item ? Number(route.item) : newest?.seq
  const link = (to?: number): string => href(["sessions", name, to], { tab: route.query.get("tab") })
  const list = useCurrentInView<HTMLElement>(`${seq} ${Boolean(page)}`)
  // The list is newest first, so j, which moves down, goes back in time.
  const listed = entries.toReversed()
  useStepKeys(
    ["k", "j"],
    listed.map((entry) => entry.seq),
    seq,
    (to) => go(link(to), true),
  )
  useKeys({ f: () => go(link(), true) })
  if (!page) return <Pending of={loaded} what="this session" />

  return (
    <main class="page">
      <SessionHeader page={page} descendants={descendants} />
      {seq === undefined ? (
        <Empty title="This session has no requests" />
      ) : (
        <div class="session-body">
          <nav class="requests" aria-label="Requests" ref={list}>
            <div class="line sidebar-head">
              <span class="grow meta">{route.item ? "Newest first" : "Following the newest"}</span>
              {route.item && (
                <a class="button" href={link()}>
                  Follow
                </a>
              )}
            </div>
            {listed.map((entry) => (
              <RequestRow key={entry.seq} entry={entry} current={entry.seq === seq} link={link(entry.seq)} />
            ))}
            {loadEarlier && (
              <button type="button" class="more" onClick={loadEarlier}>
                Show earlier requests
              </button>
            )}
          </nav>
          <RequestView name={name} seq={seq} entry={entries.find((entry) => entry.seq === seq)} route={route} />
        </div>
      )}
    </main>
  )
}

function SessionHeader({ page, descendants }: { page: Page; descendants: Session[] }): VNode {
  const { metadata, totals } = page
  const treeTokens = [page, ...descendants].reduce((sum, member) => sum + member.totals.input + member.totals.output, 0)
  return (
    <header class="page-head">
      <div class="line">
        <h1 title={metadata.title}>{metadata.title || page.id}</h1>
        <span class="grow" />
        {metadata.task && (
          <a class="button" href={href(["runs", metadata.task.run, metadata.task.id])}>
            Task
          </a>
        )}
        {metadata.parentID && (
          <a class="button" href={href(["sessions", metadata.parentID])}>
            Parent
          </a>
        )}
        <a class="button" href={href(["search"], { session: page.ref })}>
          Search
        </a>
        <button type="button" onClick={() => exportSession(page)}>
          Export
        </button>
        <button type="button" class="danger" onClick={() => deleteSession(page, descendants.length)}>
          Delete
        </button>
      </div>
      <dl class="stats">
        <Stat label="Requests">
          {totals.requests.toLocaleString()} {totals.failed > 0 && <small>with {totals.failed} failed</small>}
        </Stat>
        <Stat label="Tokens in">
          {formatCount(totals.input)} <small>{formatShare(totals.cacheRead, totals.input)} cached</small>
        </Stat>
        <Stat label="Tokens out">{formatCount(totals.output)}</Stat>
        {descendants.length > 0 && <Stat label="Tokens with children">{formatCount(treeTokens)}</Stat>}
        {metadata.agent && <Stat label="Agent">{metadata.agent}</Stat>}
        <Stat label="Session">
          <code title={page.folder}>{page.id}</code>
        </Stat>
      </dl>
    </header>
  )
}

function RequestRow({ entry, current, link }: { entry: Entry; current: boolean; link: string }): VNode {
  const { seq, at, ms, purpose, usage, problem, gist } = entry
  const summary = problem ?? (ms === undefined ? "Unfinished" : gist || "No text")
  return (
    <a class="row" href={link} aria-current={current} title={summary}>
      <span class="line">
        <span class="seq">{seq}</span>
        {purpose !== "agent" && <span class="count">{purpose}</span>}
        <span class={problem ? "grow failure" : "grow"}>{summary}</span>
      </span>
      <span class="line meta">
        <span class="grow">
          {at > 0 && formatClock(at)}
          {ms ? ` · ${formatDuration(ms)}` : ""}
        </span>
        {usage && `${formatCount(usage.input)} → ${formatCount(usage.output)}`}
      </span>
      {usage && (
        <span class="progress" title={`${formatShare(usage.cacheRead, usage.input)} of the input was cached`}>
          <i class="is-done" style={{ flexGrow: usage.cacheRead }} />
          <i class="is-waiting" style={{ flexGrow: Math.max(0, usage.input - usage.cacheRead) }} />
        </span>
      )}
    </a>
  )
}
