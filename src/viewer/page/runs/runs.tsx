import type { VNode } from "preact"
import { useEffect, useLayoutEffect, useState } from "preact/hooks"
import type { RunSummary } from "../../run-view.ts"
import { api, useApi } from "../client.ts"
import { formatAge, formatSpent } from "../format.ts"
import { useCurrentInView, useNow, useStepKeys } from "../hooks.ts"
import { jobLink } from "../review/subject.ts"
import { go, href, type Route } from "../route.ts"
import { Empty, Pending, Sign } from "../widgets.tsx"
import { NO_FILTER, RunFilter, useFilter } from "./run-filter.tsx"
import { RunPage } from "./run-page.tsx"

const PAGE = 50
const MAX_SEGMENTS = 40

export function Runs({ route }: { route: Route }): VNode {
  const [limit, setLimit] = useState(PAGE)
  const [filter, setFilter] = useFilter()
  const { project, status, text } = filter
  const isFiltered = Boolean(project || status || text)
  const path = api`/runs?limit=${limit}&nested=0&project=${project}&status=${status}&q=${text}`
  const loaded = useApi<RunSummary[]>(path, "runs", { keep: true })
  const runs = loaded.data ?? []
  const chats = [...Map.groupBy(runs, ({ sessionID, projectPath }) => `${sessionID} ${projectPath}`)]
  const ids = chats.flatMap(([, own]) => own.map(({ id }) => id))
  const now = useNow(30_000)
  const list = useCurrentInView<HTMLElement>(ids.find((id) => id === route.id))
  useStepKeys(["K", "J"], ids, route.id, (id) => go(href(["runs", id]), true))
  useLayoutEffect(() => {
    if (!route.id && ids[0]) go(href(["runs", ids[0]]), true)
  }, [route.id, ids[0]])

  const running = runs.filter(({ status }) => status === "running").length
  useEffect(() => {
    document.title = running > 0 ? `${running} running · opencode-ultra` : "opencode-ultra"
    return () => {
      document.title = "opencode-ultra"
    }
  }, [running])

  if (!loaded.data) return <Pending of={loaded} what="the runs" />
  if (runs.length === 0 && !route.id && !isFiltered) {
    return (
      <Empty title="No runs yet">
        <p>
          A run appears here as soon as an agent delegates work, with tracing on or off. In OpenCode, start a message
          with <code>ultrawork</code>, or use <code>/ralph</code>.
        </p>
      </Empty>
    )
  }
  return (
    <div class="split">
      <nav class="sidebar" aria-label="Runs" ref={list}>
        <RunFilter filter={filter} change={setFilter} open={() => ids[0] && go(href(["runs", ids[0]]))} />
        {runs.length === 0 && isFiltered && (
          <button type="button" class="more" onClick={() => setFilter(NO_FILTER)}>
            No run fits. Show all
          </button>
        )}
        {chats.map(([key, own]) => (
          <div key={key} class={own.length > 1 ? "chat" : undefined}>
            {own.length > 1 && (
              <a
                class="meta"
                href={jobLink(own.find(({ kind }) => kind !== "verify") ?? (own[0] as RunSummary))}
                tabIndex={-1}
              >
                One chat, {own.length} runs
              </a>
            )}
            {own.map((run) => (
              <RunRow key={run.id} run={run} current={run.id === route.id} now={now} />
            ))}
          </div>
        ))}
        {runs.length === limit && (
          <button type="button" class="more" onClick={() => setLimit(limit + PAGE)}>
            Show older runs
          </button>
        )}
      </nav>
      {route.id && <RunPage key={route.id} id={route.id} route={route} />}
    </div>
  )
}

function RunRow({ run, current, now }: { run: RunSummary; current: boolean; now: number }): VNode {
  const groups =
    run.statuses.length > MAX_SEGMENTS
      ? [...Map.groupBy(run.statuses, (status) => status)].map(([status, { length }]) => ({ status, length }))
      : run.statuses.map((status) => ({ status, length: 1 }))
  return (
    <a class="row" href={href(["runs", run.id])} aria-current={current} title={run.title}>
      <span class="line">
        <Sign status={run.status} />
        <b>{run.title}</b>
      </span>
      <span class="project meta" title={run.projectPath}>
        {run.project}
      </span>
      <span class="line meta">
        <span class="grow">{formatAge(run.createdAt, now)}</span>
        {formatSpent(run.spent, run.isEstimated)}
      </span>
      <span class="progress">
        {groups.map(({ status, length }, index) => (
          <i key={index} class={`is-${status}`} style={{ flexGrow: length }} />
        ))}
      </span>
    </a>
  )
}
