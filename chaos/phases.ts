import { watch } from "node:fs"
import { join } from "node:path"
import { type Entry, followJournal } from "./journal.ts"
import type { Phase } from "./scenario.ts"
import type { Stage } from "./stage.ts"

const POLL_MS = 10

export type Watch = Disposable & {
  /** The run's events, up to this instant. */
  events(): Entry[]
}

/** Calls `enter` whenever a task of the next run enters a phase. */
export function watchPhases(stage: Stage, enter: (phase: Phase) => void): Watch {
  const journal = followJournal(stage)
  const entries: Entry[] = []
  const events = (): Entry[] => {
    for (const entry of journal.read()) {
      entries.push(entry)
      const phase = phaseOf(entry)
      if (phase) queueMicrotask(() => enter(phase))
    }
    return entries
  }
  const timer = setInterval(events, POLL_MS)

  // Git's own files show the instant between a ref's change and the journal's word of it, which polling would miss.
  let moves = 0
  const refs = watch(join(stage.app.project, ".git", "refs", "heads"), (_, name) => {
    if (name === "ultra") enter("branching")
    if (name !== "main.lock") return
    // The user's commits take this lock too.
    const announced = events().filter(({ type }) => type === "advancing").length
    if (announced > moves) enter("moved")
    moves = announced
  })

  return {
    events,
    [Symbol.dispose]() {
      clearInterval(timer)
      refs.close()
      journal[Symbol.dispose]()
    },
  }
}

function phaseOf({ type, phase, workspace }: Entry): Phase | undefined {
  if (type === "workspace") return workspace?.directory ? undefined : "branching"
  if (type === "advancing") return "moving"
  if (type === "finished") return "finishing"
  return phase === "working" || phase === "checking" || phase === "landing" ? phase : undefined
}
