import type { VNode } from "preact"
import { useLayoutEffect, useRef, useState } from "preact/hooks"
import type { Status } from "../status.ts"
import { type Connection, refresh } from "./client.ts"
import { showKeys } from "./dialogs.tsx"
import { isConverting, useKeys } from "./hooks.ts"
import { RecordingMenu } from "./recording-menu.tsx"
import { go, href, type Route } from "./route.ts"

type Props = { route: Route; status?: Status; connection: Connection }

export function TopBar({ route, status, connection }: Props): VNode {
  const toggleTheme = useTheme()
  const search = useRef<HTMLInputElement>(null)
  // Each section opens where it was left.
  const left = useRef({ runs: href(["runs"]), sessions: href(["sessions"]), search: "" }).current
  left[route.section] = href([route.section, route.id, route.item], Object.fromEntries(route.query))
  useKeys({
    r: () => go(left.runs),
    s: () => go(left.sessions),
    t: toggleTheme,
    "/": () => search.current?.select(),
    "?": showKeys,
  })

  const query = route.section === "runs" ? null : route.query.get("q")
  useLayoutEffect(() => {
    if (search.current && query !== null) search.current.value = query
  }, [query])

  const onKeyDown = (event: KeyboardEvent): void => {
    if (isConverting(event)) return
    const { key } = event
    const session = route.section === "search" ? route.query.get("session") : null
    if (key === "Enter") {
      // The same words lead to the same address, and must still be looked for anew.
      refresh("search")
      go(href(["search"], { q: search.current?.value, session }))
    }
    if (key === "Enter" || key === "Escape") search.current?.blur()
  }

  return (
    <header class="top-bar">
      <span class="brand">
        opencode-<b>ultra</b>
      </span>
      <nav aria-label="Sections">
        <a href={left.runs} aria-current={route.section === "runs"}>
          Runs
        </a>
        <a href={left.sessions} aria-current={route.section === "sessions"}>
          Sessions
        </a>
      </nav>
      <label class="search-box">
        <input
          ref={search}
          type="search"
          placeholder="Search traces"
          aria-label="Search traces"
          maxLength={200}
          onKeyDown={onKeyDown}
        />
        <kbd>/</kbd>
      </label>
      <span class={`connection ${connection}`}>
        {{ connecting: "Connecting", live: "Live", lost: "Offline", refused: "Offline" }[connection]}
      </span>
      {status && <RecordingMenu status={status} />}
      <button
        type="button"
        class="icon"
        aria-label="Switch between light and dark"
        title="Light or dark (t)"
        onClick={toggleTheme}
      >
        <span class="half-moon" />
      </button>
      <button type="button" class="icon" aria-label="Keyboard shortcuts" title="Keyboard (?)" onClick={showKeys}>
        ?
      </button>
    </header>
  )
}

/** Follows the system, until the user picks the other one. Picking the system's again goes back to following. */
function useTheme(): () => void {
  const [theme, setTheme] = useState(localStorage.getItem("theme") ?? "")
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme
    localStorage.setItem("theme", theme)
  }, [theme])
  return () => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light"
    const next = (theme || system) === "dark" ? "light" : "dark"
    setTheme(next === system ? "" : next)
  }
}
