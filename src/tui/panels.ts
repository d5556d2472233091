import { createElement, insert, setProp } from "@opentui/solid"
import { createMemo, createSignal, onCleanup } from "solid-js"
import { messageOf } from "../base/errors.ts"
import { dialogs } from "./dialogs.ts"
import { emptySnapshot, type Snapshot, snapshots } from "./snapshot.ts"
import type { Terminal } from "./terminal.ts"
import { type Line, sidebarLines, stripLines } from "./view.ts"

export const POLL_MS = 1000
const UNMEASURED_COLUMNS = 76

export type Panels = {
  sidebar(): object
  /** Empty while the sidebar is on screen. */
  strip(): object
  commands: { id: string; slash: string; title: string; run(): void }[]
  stop(): void
}

/** No JSX here: the hosts do not compile it inside `node_modules`. */
export function startPanels(terminal: Terminal): Panels {
  const take = snapshots()
  const [tick, setTick] = createSignal(0)
  const [hasSidebar, setHasSidebar] = createSignal(false)
  const timer = setInterval(() => setTick(tick() + 1), POLL_MS)
  let sidebars = 0

  // A throw while drawing would take down the host's whole screen.
  function snapshot(): Snapshot {
    try {
      return take(terminal.place())
    } catch (error) {
      return emptySnapshot(`Could not read the journal: ${messageOf(error)}`)
    }
  }

  function panel(view: (snapshot: Snapshot, columns: number) => Line[], isShown: () => boolean, padding = 0): object {
    const box = element("box", { flexShrink: 0, paddingLeft: padding, paddingRight: padding })
    const current = (): Line[] => {
      tick()
      return isShown() ? view(snapshot(), (box.width || UNMEASURED_COLUMNS) - 2 * padding) : []
    }
    const lines = createMemo(current, undefined, { equals: (a, b) => Bun.deepEquals(a, b) })
    insert(box, () => lines().map((line) => draw(line, terminal)))
    return box
  }

  return {
    sidebar() {
      // The hosts do not say whether the sidebar is shown, but they ask for its content only when it is.
      setHasSidebar(++sidebars > 0)
      onCleanup(() => setHasSidebar(--sidebars > 0))
      return panel(sidebarLines, () => true)
    },
    strip: () => panel(stripLines, () => !hasSidebar() && Boolean(terminal.place().sessionID), 2),
    commands: dialogs.map(({ slash, title, open }) => ({
      id: `opencode-ultra.${slash}`,
      slash,
      title,
      run: () => void open(terminal, snapshot()).catch((error) => terminal.toast(messageOf(error), "error")),
    })),
    stop: () => clearInterval(timer),
  }
}

function draw({ text, tone, aside, wraps, indent = 0 }: Line, { colour }: Terminal): object {
  const fit = wraps ? { wrapMode: "word" } : { wrapMode: "none", truncate: true }
  return element("box", { flexDirection: "row", gap: 1, paddingLeft: indent }, [
    element("text", { fg: colour(tone), flexGrow: 1, flexShrink: 1, ...fit }, text),
    ...(aside ? [element("text", { fg: colour("muted"), flexShrink: 0 }, aside)] : []),
  ])
}

function element(tag: "box" | "text", properties: object, content?: unknown): { readonly width: number } {
  const node = createElement(tag)
  for (const [name, value] of Object.entries(properties)) setProp(node, name, value)
  if (content !== undefined) insert(node, content)
  return node
}
