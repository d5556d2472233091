import type { VNode } from "preact"
import { useLayoutEffect, useRef, useState } from "preact/hooks"
import { plural } from "../../../base/format.ts"
import type { SessionNode } from "../../../trace/sessions.ts"
import type { Status } from "../../status.ts"
import { api, useApi } from "../client.ts"
import { formatAge } from "../format.ts"
import { useCurrentInView, useNow, useStepKeys } from "../hooks.ts"
import { switchRecording, whatIsTraced } from "../recording-menu.tsx"
import { go, href, type Route } from "../route.ts"
import { Empty, Pending } from "../widgets.tsx"
import { importFile } from "./actions.tsx"
import { SessionPage } from "./session-page.tsx"

const PAGE = 100
/** The list always reaches this many rows past the current one. */
const LOOK_AHEAD = 10

type Row = { node: SessionNode; depth: number; open: boolean }

export function Sessions({ route, status }: { route: Route; status?: Status }): VNode {
  const loaded = useApi<SessionNode[]>(api`/sessions`, "traces")
  const roots = loaded.data ?? []
  const [limit, setLimit] = useState(PAGE)
  const [toggled, setToggled] = useState(new Map<string, boolean>())
  const now = useNow(30_000)

  const all = roots.flatMap(withDescendants)
  // A link from the first release may end in the tag of a store.
  const selected = all.find(({ session }) => session.id === route.id?.split("@")[0])
  const holdsSelected = (node: SessionNode): boolean => withDescendants(node).some((member) => member === selected)
  const rowsOf = (node: SessionNode, depth: number): Row[] => {
    const open = toggled.get(node.session.ref) ?? holdsSelected(node)
    return [{ node, depth, open }, ...(open ? node.children.flatMap((child) => rowsOf(child, depth + 1)) : [])]
  }
  const rows = roots.flatMap((root) => rowsOf(root, 0))
  // A parent that the user has folded stands in for its child.
  const current = rows.findLast(({ node }) => holdsSelected(node))
  const shown = Math.max(limit, current ? rows.indexOf(current) + LOOK_AHEAD : 0)
  const list = useCurrentInView<HTMLElement>(current?.node.session.ref)
  const open = ({ session }: SessionNode): void => go(href(["sessions", session.ref]), true)
  useStepKeys(["K", "J"], rows, current, ({ node }) => open(node))
  useLayoutEffect(() => {
    if (!route.id && roots[0]) open(roots[0])
  }, [route.id, roots[0]?.session.ref])

  if (!loaded.data) return <Pending of={loaded} what="the sessions" />
  if (roots.length === 0) return <NoTraces status={status} />
  return (
    <div class="split">
      <nav class="sidebar" aria-label="Sessions" ref={list}>
        <div class="line sidebar-head">
          <span class="grow meta">{plural(all.length, "session")}</span>
          <ImportButton />
        </div>
        {rows.slice(0, shown).map((row) => (
          <SessionRow
            key={row.node.session.ref}
            {...row}
            now={now}
            current={row === current}
            toggle={() => setToggled(new Map(toggled).set(row.node.session.ref, !row.open))}
          />
        ))}
        {rows.length > shown && (
          <button type="button" class="more" onClick={() => setLimit(shown + PAGE)}>
            Show older sessions
          </button>
        )}
      </nav>
      {route.id && (
        <SessionPage
          // Another folder can renumber the requests.
          key={`${route.id} ${selected?.session.folders}`}
          name={route.id}
          route={route}
          descendants={
            selected
              ? withDescendants(selected)
                  .slice(1)
                  .map(({ session }) => session)
              : []
          }
        />
      )}
    </div>
  )
}

function withDescendants(node: SessionNode): SessionNode[] {
  return [node, ...node.children.flatMap(withDescendants)]
}

function SessionRow({
  node,
  depth,
  open,
  now,
  current,
  toggle,
}: Row & { now: number; current: boolean; toggle(): void }): VNode {
  const { ref, id, metadata, totals } = node.session
  const title = metadata.title || id
  return (
    <div class="tree-row" style={{ "--depth": depth }}>
      {node.children.length > 0 && (
        <button
          type="button"
          class="twisty"
          aria-expanded={open}
          tabIndex={current ? 0 : -1}
          aria-label={`Children of ${title}`}
          onClick={toggle}
        />
      )}
      <a class="row" href={href(["sessions", ref])} aria-current={current} tabIndex={current ? 0 : -1} title={title}>
        <span class="line">
          <b class="grow">{title}</b>
          {totals.failed > 0 && (
            <span class="count failure" title={`${totals.failed} failed`}>
              {totals.failed}
            </span>
          )}
        </span>
        <span class="line meta">
          <span class="grow">{[metadata.agent, plural(totals.requests, "request")].filter(Boolean).join(" · ")}</span>
          {depth === 0 && node.lastAt > 0 && formatAge(node.lastAt, now)}
        </span>
      </a>
    </div>
  )
}

function ImportButton(): VNode {
  const input = useRef<HTMLInputElement>(null)
  const chosen = (event: Event): void => {
    const picker = event.currentTarget as HTMLInputElement
    if (picker.files?.[0]) void importFile(picker.files[0])
    picker.value = ""
  }
  return (
    <>
      <button type="button" onClick={() => input.current?.click()}>
        Import
      </button>
      <input ref={input} type="file" accept=".json" hidden onChange={chosen} />
    </>
  )
}

function NoTraces({ status }: { status?: Status }): VNode {
  const on = Boolean(status?.recording.on.length)
  const traced = status && whatIsTraced(status)
  return (
    <Empty title={traced ? "Waiting for the first request" : "No traces yet"}>
      {traced ? (
        <p>Tracing is on{traced === "on" ? "" : ` for ${traced}`}. Send a message in OpenCode, and it appears here.</p>
      ) : (
        <p>
          Tracing keeps every model request and response on this machine. Providers' keys that it recognises are
          removed; other secrets that an agent reads stay in. Switch it on here, or type <code>/trace on</code> in
          OpenCode.
        </p>
      )}
      <div class="line">
        {!on && (
          <button type="button" class="solid" onClick={() => switchRecording("global", true)}>
            Start tracing
          </button>
        )}
        <ImportButton />
      </div>
    </Empty>
  )
}
