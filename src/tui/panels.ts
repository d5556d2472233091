import { createElement, insert, setProp } from "@opentui/solid"
import { createMemo, createRoot, createSignal, onCleanup } from "solid-js"
import { messageOf } from "../base/errors.ts"
import { hasJournal } from "../journal/database.ts"
import { takeMenuRequest } from "../journal/terminals.ts"
import { isAdaptive } from "../routing/tiers.ts"
import { dialogs, type Opener, offerTiers, routingMenu } from "./dialogs.ts"
import { emptySnapshot, type Snapshot, snapshots } from "./snapshot.ts"
import type { Terminal } from "./terminal.ts"
import { type Line, sidebarLines, stripLines } from "./view.ts"

export const POLL_MS = 1000
const UNMEASURED_COLUMNS = 76

export type Panels = {
  sidebar(): object
  /** Empty while the sidebar is on screen. */
  strip(): object
  commands: { id: string; slash: string; title: string; key?: string; run(): void }[]
  stop(): void
}

/** No JSX here: the hosts do not compile it inside `node_modules`. */
export function startPanels(terminal: Terminal): Panels {
  const take = snapshots()
  const [tick, setTick] = createSignal(0)
  const [hasSidebar, setHasSidebar] = createSignal(false)
  const timer = setInterval(() => {
    setTick(tick() + 1)
    if (isMenuAskedFor()) start(routingMenu)
  }, POLL_MS)
  let sidebars = 0
  let hasOffered = false

  const stopListening = createRoot((dispose) => {
    terminal.onModelPicked((model) => {
      if (hasOffered || !isAdaptive(model)) return
      hasOffered = true
      start(offerTiers)
    })
    return dispose
  })

  function start(open: Opener): void {
    open(terminal, snapshot()).catch((error) => terminal.toast(messageOf(error), "error"))
  }

  /** `/adaptive` with a space after it goes to the server. The panels tell of a journal that cannot be read. */
  function isMenuAskedFor(): boolean {
    try {
      const { sessionID } = terminal.place()
      return sessionID !== undefined && hasJournal() && takeMenuRequest(sessionID)
    } catch {
      return false
    }
  }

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
    commands: dialogs.map(({ open, ...command }) => ({
      ...command,
      id: `opencode-ultra.${command.slash.trim()}`,
      run: () => start(open),
    })),
    stop() {
      clearInterval(timer)
      stopListening()
    },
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
