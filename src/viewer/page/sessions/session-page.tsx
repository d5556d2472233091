import type { VNode } from "preact"
import { useEffect, useRef, useState } from "preact/hooks"
import { formatDuration } from "../../../base/format.ts"
import type { Entry } from "../../../trace/entry.ts"
import type { Session } from "../../../trace/sessions.ts"
import type { SessionPage as Page } from "../../routes/sessions.ts"
import { api, useApi } from "../client.ts"
import { formatClock, formatCount, formatShare } from "../format.ts"
import { useCurrentInView, useKeys } from "../hooks.ts"
import { go, href, type Route } from "../route.ts"
import { Empty, Pending, Stat } from "../widgets.tsx"
import { deleteSession, exportSession } from "./actions.tsx"
import { RequestView } from "./request-view.tsx"
import { stepFrom, useEntries } from "./use-entries.ts"

/** Neither a stream that grows nor a host that dies is announced, so the page asks while a response is arriving. */
const RENEW_MS = 1000

type Props = { name: string; route: Route; descendants: Session[] }

/** With no request in the address, the page follows the newest. */
export function SessionPage({ name, route, descendants }: Props): VNode {
  const [tick, setTick] = useState(0)
  const loaded = useApi<Page>(api`/sessions/${name}`, "traces", { revision: `${tick}` })
  const page = loaded.data
  const chosen = route.item ? Number(route.item) : undefined
  const listed = useEntries(page, chosen)
  const { entries, hasEarlier, loadPast } = listed
  const seq = chosen ?? (entries.findLast(({ purpose }) => purpose !== "title") ?? entries.at(-1))?.seq
  const selected = entries.find((entry) => entry.seq === seq)
  const openedAt = useRef<number>(undefined)
  openedAt.current ??= page?.totals.lastSeq

  const isArriving = entries.some(({ writer }) => writer)
  useEffect(() => {
    const timer = isArriving ? setInterval(() => setTick(Date.now()), RENEW_MS) : undefined
    return () => clearInterval(timer)
  }, [isArriving])

  const link = (to?: number): string =>
    href(["sessions", name, to], { tab: route.query.get("tab"), q: route.query.get("q") })
  const list = useCurrentInView<HTMLElement>(selected?.seq)
  const step = (by: number) => (): void => go(link(stepFrom(seq ?? 0, by, listed)), true)
  // The list is newest first, so j, which moves down, goes back in time.
  useKeys({
    j: step(-1),
    k: step(1),
    "]": step(-10),
    "[": step(10),
    o: () => loadPast(0).then((oldest) => go(link(oldest), true)),
    f: () => go(link(), true),
  })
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
            {entries.toReversed().map((entry) => (
              <RequestRow key={entry.seq} entry={entry} current={entry.seq === seq} link={link(entry.seq)} />
            ))}
            {hasEarlier && (
              <button type="button" class="more" onClick={() => loadPast(entries[0]?.seq ?? 0)}>
                Show earlier requests
              </button>
            )}
          </nav>
          <RequestView
            name={name}
            seq={seq}
            route={route}
            revision={selected?.writer ? `${tick}` : ""}
            followedAfter={route.item ? undefined : openedAt.current}
          />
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
        <button type="button" class="danger" onClick={() => deleteSession(page, descendants)}>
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
          <code title={page.folders.join("\n")}>{page.id}</code>
        </Stat>
      </dl>
    </header>
  )
}

/** Tab stops only at the current row, or the request would lie hundreds of presses away. */
function RequestRow({ entry, current, link }: { entry: Entry; current: boolean; link: string }): VNode {
  const { seq, at, ms, writer, purpose, usage, problem, gist } = entry
  const summary = problem ?? (writer ? "Arriving…" : gist || "No text")
  return (
    <a class="row" href={link} aria-current={current} tabIndex={current ? 0 : -1} title={summary}>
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
