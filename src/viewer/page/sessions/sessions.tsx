import type { VNode } from "preact"
import { useEffect, useRef, useState } from "preact/hooks"
import { plural } from "../../../base/format.ts"
import type { SessionNode } from "../../../trace/sessions.ts"
import type { Recording } from "../../../trace/switches.ts"
import { api, useApi } from "../client.ts"
import { formatAge } from "../format.ts"
import { useCurrentInView, useNow, useStepKeys } from "../hooks.ts"
import { switchRecording } from "../recording-menu.tsx"
import { go, href, type Route } from "../route.ts"
import { Empty, Pending } from "../widgets.tsx"
import { importFile } from "./actions.ts"
import { SessionPage } from "./session-page.tsx"

const PAGE = 100

type Row = { node: SessionNode; depth: number; open: boolean }

export function Sessions({ route, recording }: { route: Route; recording?: Recording }): VNode {
  const loaded = useApi<SessionNode[]>(api`/sessions`, "traces")
  const roots = loaded.data ?? []
  const [limit, setLimit] = useState(PAGE)
  const [toggled, setToggled] = useState(new Map<string, boolean>())
  const now = useNow(30_000)

  // A link from a run has only the session's id.
  const all = roots.flatMap(withDescendants)
  const selected =
    all.find(({ session }) => session.ref === route.id) ?? all.find(({ session }) => session.id === route.id)
  const rowsOf = (node: SessionNode, depth: number): Row[] => {
    const open = toggled.get(node.session.ref) ?? withDescendants(node).some((member) => member === selected)
    return [{ node, depth, open }, ...(open ? node.children.flatMap((child) => rowsOf(child, depth + 1)) : [])]
  }
  const rows = roots.slice(0, limit).flatMap((root) => rowsOf(root, 0))
  const list = useCurrentInView<HTMLElement>(selected?.session.ref)
  const open = ({ session }: SessionNode): void => go(href(["sessions", session.ref]), true)
  useStepKeys(
    ["K", "J"],
    rows.map(({ node }) => node),
    selected,
    open,
  )
  useEffect(() => {
    if (!route.id && roots[0]) open(roots[0])
  }, [route.id, roots[0]?.session.ref])

  if (!loaded.data) return <Pending of={loaded} what="the sessions" />
  if (roots.length === 0) return <NoTraces recording={recording} />
  return (
    <div class="split">
      <nav class="sidebar" aria-label="Sessions" ref={list}>
        <div class="line sidebar-head">
          <span class="grow meta">{plural(all.length, "session")}</span>
          <ImportButton />
        </div>
        {rows.map((row) => (
          <SessionRow
            key={row.node.session.ref}
            {...row}
            now={now}
            current={row.node === selected}
            toggle={() => setToggled(new Map(toggled).set(row.node.session.ref, !row.open))}
          />
        ))}
        {roots.length > limit && (
          <button type="button" class="more" onClick={() => setLimit(limit + PAGE)}>
            Show older sessions
          </button>
        )}
      </nav>
      {route.id && (
        <SessionPage
          key={route.id}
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
          aria-label={`Children of ${title}`}
          onClick={toggle}
        />
      )}
      <a class="row" href={href(["sessions", ref])} aria-current={current} title={title}>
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

function NoTraces({ recording }: { recording?: Recording }): VNode {
  const on = Boolean(recording?.on.length)
  return (
    <Empty title={on ? "Waiting for the first request" : "No traces yet"}>
      {on ? (
        <p>Tracing is on. Send a message in OpenCode, and it appears here.</p>
      ) : (
        <p>
          Tracing keeps every model request and response on this machine, without keys. Switch it on here, or type{" "}
          <code>/trace on</code> in OpenCode.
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
