import type { VNode } from "preact"
import { useEffect, useLayoutEffect } from "preact/hooks"
import { plural } from "../../../base/format.ts"
import type { Findings } from "../../../trace/search.ts"
import { api, useApi } from "../client.ts"
import { formatAge } from "../format.ts"
import { useKeys } from "../hooks.ts"
import { href, type Route } from "../route.ts"
import { Empty, Pending } from "../widgets.tsx"

export function Search({ route }: { route: Route }): VNode {
  const q = route.query.get("q")?.trim() ?? ""
  const session = route.query.get("session") ?? ""
  const loaded = useApi<Findings>(q ? api`/search?q=${q}&session=${session}` : undefined, "search")
  useKeys(loaded.data ? { j: () => focusHit(1), k: () => focusHit(-1) } : {})
  // Back returns to the hit that was opened.
  useLayoutEffect(() => {
    if (history.state?.hit)
      document.querySelector<HTMLElement>(`.hit[href="${CSS.escape(history.state.hit)}"]`)?.focus()
  }, [loaded.data])
  useEffect(() => {
    if (!q) document.querySelector<HTMLInputElement>("input[type=search]")?.select()
  }, [q])

  const scope = session ? "this session and its children" : "all traces"
  const everywhere = session && <a href={href(["search"], { q })}>Search all traces</a>
  if (!q) {
    return (
      <Empty title={`Search ${scope}`}>
        <p>Type above and press Enter. It looks in prompts, answers, reasoning, tool calls and their results.</p>
      </Empty>
    )
  }
  if (!loaded.data) return <Pending of={loaded} what="the results" />
  const { hits, complete } = loaded.data
  const stopped = !complete && "The search stopped early. Use more words, or search one session."
  if (hits.length === 0) {
    return (
      <Empty title={`Nothing matches “${q}”`}>
        <p>{stopped || `It looked in ${scope} for exactly this text, ignoring case.`}</p>
        {everywhere}
      </Empty>
    )
  }
  return (
    <main class="results">
      <h1>
        {plural(hits.length, "result")} in {scope}
      </h1>
      <p class="meta">
        Each passage is listed at the request where it first appears. {stopped} {everywhere}
      </p>
      {hits.map(({ ref, seq, title, at, where, part, lead, match, rest }, index) => (
        <a key={index} class="row hit" href={href(["sessions", ref, seq], { q, part })} onClick={notePlace}>
          <span class="line">
            <b class="grow">{title}</b>
            <span class="count">{where}</span>
            <span class="meta">
              request {seq} · {formatAge(at, Date.now())}
            </span>
          </span>
          <span class="snippet">
            {lead}
            <mark>{match}</mark>
            {rest}
          </span>
        </a>
      ))}
    </main>
  )
}

function notePlace({ currentTarget }: Event): void {
  history.replaceState({ hit: (currentTarget as Element).getAttribute("href") }, "")
}

function focusHit(step: number): void {
  const hits = [...document.querySelectorAll<HTMLElement>(".hit")]
  hits[Math.max(0, hits.indexOf(document.activeElement as HTMLElement) + step)]?.focus()
}
