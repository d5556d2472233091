import { existsSync, watch } from "node:fs"
import { join } from "node:path"
import { type Entry, followJournal } from "./journal.ts"
import type { Phase } from "./scenario.ts"
import type { Stage } from "./stage.ts"

const POLL_MS = 10

export type Watch = Disposable & {
  /** The run's events, up to this instant. */
  events(): Entry[]
  /** Whether a move of the user's files or branch has begun and not ended. */
  isMoving(): boolean
}

/** Calls `enter` whenever the next run, or a task of it, enters a phase. */
export function watchPhases(stage: Stage, enter: (phase: Phase) => void): Watch {
  const journal = followJournal(stage)
  const entries: Entry[] = []
  const events = (): Entry[] => {
    for (const entry of journal.read()) {
      // A hand-over notes in earlier runs that their work is outdated.
      if (entry.type === "outdated") continue
      entries.push(entry)
      const phase = phaseOf(entry)
      if (phase) queueMicrotask(() => enter(phase))
    }
    return entries
  }
  const timer = setInterval(events, POLL_MS)
  const isMoving = (): boolean => existsSync(join(stage.data, "store", entries[0]?.run ?? "", "moves", "pending.json"))

  // The journal hears of a move only once it is over.
  const watchers = [".", ".git/refs/heads"].map((folder) =>
    watch(join(stage.app.project, folder), (_, name) => {
      if (/^\.opencode-ultra|\.lock$/.test(name ?? "") && isMoving()) enter("moving")
      else if (/^w\d/.test(name ?? "") && isMoving()) enter("replacing")
    }),
  )

  return {
    events,
    isMoving,
    [Symbol.dispose]() {
      clearInterval(timer)
      for (const watcher of watchers) watcher.close()
      journal[Symbol.dispose]()
    },
  }
}

function phaseOf({ type, phase }: Entry): Phase | undefined {
  if (type === "workspace") return "starting"
  if (type === "finished") return "finishing"
  if (phase === "landing") return "merging"
  return phase === "working" || phase === "checking" ? phase : undefined
}
