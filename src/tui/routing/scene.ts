import { existsSync } from "node:fs"
import { messageOf } from "../../base/errors.ts"
import { findProject } from "../../base/project.ts"
import { loadSettings, NO_PROFILE, type Settings } from "../../config/load.ts"
import type { Snapshot } from "../snapshot.ts"
import type { Option, Terminal } from "../terminal.ts"
import { cut, printable } from "../text.ts"

/** What the hosts' large dialog holds at 80 columns. */
const ROW_COLUMNS = 68

/** What each screen of the routing menu works with. `settings` reads the config anew, under the server's profile. */
export type Scene = { terminal: Terminal; snapshot: Snapshot; settings(): Settings }

/** A row of a menu. The menu comes back after `choose`, unless that says to close it. */
export type Item = Option & { choose(): unknown }

/** Undefined for a server on another machine, whose config is out of reach. */
export function sceneOf(terminal: Terminal, snapshot: Snapshot): Scene | undefined {
  const { directory } = terminal.place()
  if (!existsSync(directory)) return undefined
  const { profile = NO_PROFILE, profiles } = snapshot
  const picked = profiles.length > 0 ? { name: profile, by: "/profile" } : undefined
  return { terminal, snapshot, settings: () => loadSettings(findProject(directory), picked) }
}

/** Shows a menu until it is dismissed, closed or empty. A fault is told, and the menu stays with all that it holds. */
export async function browse(terminal: Terminal, title: string, list: () => Item[]): Promise<void> {
  for (let items = list(); items.length > 0; items = list()) {
    const item = await pick(terminal, title, items)
    if (!item) return
    const result = await Promise.try(item.choose).catch((error) => terminal.alert("Not done", messageOf(error)))
    if (result === "close") return
  }
}

export async function pick<T extends Option>(
  terminal: Terminal,
  title: string,
  options: T[],
  current?: number,
): Promise<T | undefined> {
  const rows = options.map(({ title, description = "", footer }) => {
    const room = ROW_COLUMNS - (footer ? footer.length + 2 : 0)
    const shown = cut(printable(title), room)
    const left = room - Bun.stringWidth(shown) - 1
    return { title: shown, description: left > 1 ? cut(printable(description), left) : "", footer }
  })
  return options[(await terminal.select(printable(title), rows, current)) ?? -1]
}
