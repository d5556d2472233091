import type { ComponentChildren, VNode } from "preact"
import { useContext, useState } from "preact/hooks"
import type { Loaded } from "./client.ts"
import { attempt } from "./dialogs.tsx"
import { formatCount } from "./format.ts"
import { useKeys } from "./hooks.ts"
import { Marked, Sought } from "./marks.tsx"
import { go } from "./route.ts"

type Children = { children?: ComponentChildren }

/** A browser lays out this much text at once without a stall. */
const SHOWN_AT_FIRST = 20_000

/** States differ by sign as well as by colour. */
const SIGNS: Record<string, string> = {
  verified: "✓",
  succeeded: "✓",
  done: "✓",
  passed: "✓",
  failed: "✕",
  unfinished: "!",
  interrupted: "!",
  cancelled: "–",
  skipped: "–",
  "runner-up": "✓",
  parked: "‖",
}

export function Sign({ status }: { status: string }): VNode {
  return (
    <span class={`sign is-${status}`} role="img" aria-label={status} title={status}>
      {SIGNS[status]}
    </span>
  )
}

export function Badge({ status }: { status: string }): VNode {
  return <span class={`badge is-${status}`}>{status}</span>
}

export function Stat({ label, children }: Children & { label: string }): VNode {
  return (
    <div class="stat">
      <dt>{label}</dt>
      <dd>{children}</dd>
    </div>
  )
}

export function Card({ title, aside, children }: Children & { title: string; aside?: ComponentChildren }): VNode {
  return (
    <section class="card" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  )
}

export function Empty({ title, children }: Children & { title: string }): VNode {
  return (
    <div class="empty">
      <h2>{title}</h2>
      {children}
    </div>
  )
}

export function Pending({ of, what }: { of: Loaded<unknown>; what: string }): VNode {
  if (!of.error) return <div class="empty loading">Loading…</div>
  return (
    <Empty title={`Cannot show ${what}`}>
      <p role="alert">{of.error}</p>
    </Empty>
  )
}

export type Tab = { name: string; label: string; count?: number }

/** The number keys choose a tab too. */
export function Tabs({ tabs, current, link }: { tabs: Tab[]; current: string; link(name: string): string }): VNode {
  useKeys(Object.fromEntries(tabs.map(({ name }, index) => [index + 1, () => go(link(name), true)])))
  return (
    <nav class="tabs" aria-label="Views">
      {tabs.map(({ name, label, count }) => (
        <a key={name} href={link(name)} aria-current={name === current}>
          {label}
          {count ? <span class="count">{count}</span> : null}
        </a>
      ))}
    </nav>
  )
}

/** Shows text from a model, a tool or a user, always as text. Of a long one: the start, or what surrounds the sought phrase. */
export function Text({ text, code = false, uncut = false }: { text: string; code?: boolean; uncut?: boolean }): VNode {
  const [whole, setWhole] = useState(false)
  const sought = useContext(Sought)
  const length = whole || uncut ? text.length : SHOWN_AT_FIRST
  const middle = sought ? text.search(sought) : 0
  const from = Math.max(0, Math.min(middle - SHOWN_AT_FIRST / 2, text.length - length))
  const more = (hidden: number, which: string): VNode | false =>
    hidden > 0 && (
      <button type="button" onClick={() => setWhole(true)}>
        Show {formatCount(hidden)} {which} characters
      </button>
    )
  return (
    <div class={code ? "text code" : "text"}>
      {more(from, "earlier")}
      <pre>
        <Marked text={text.slice(from, from + length)} />
      </pre>
      {more(text.length - from - length, "more")}
      <button
        type="button"
        class="copy"
        onClick={() => attempt(() => navigator.clipboard.writeText(text).then(() => "Copied."))}
      >
        Copy
      </button>
    </div>
  )
}

type FoldProps = Children & { label: ComponentChildren; hint?: string; open?: boolean; kind?: string }

/** Its content is built only once it is opened. */
export function Fold({ label, hint, open = false, kind = "", children }: FoldProps): VNode {
  const [chosen, setChosen] = useState<boolean>()
  const shown = chosen ?? open
  const toggle = (event: Event): void => {
    const { open: now } = event.currentTarget as HTMLDetailsElement
    if (now !== shown) setChosen(now)
  }
  return (
    <details class={`fold ${kind}`} open={shown} onToggle={toggle}>
      <summary>
        <b>{label}</b>
        <span class="hint">{hint?.slice(0, 200)}</span>
      </summary>
      {shown && <div class="fold-body">{children}</div>}
    </details>
  )
}
