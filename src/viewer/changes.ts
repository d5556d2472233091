import { messageOf } from "../base/errors.ts"
import type { Project } from "../base/project.ts"
import { rows } from "../journal/database.ts"
import { isAlive, type Owner } from "../journal/ownership.ts"
import { latestSequence } from "../journal/runs.ts"
import { allFolders, changedAt } from "../trace/sessions.ts"
import { statusOf } from "./status.ts"

const POLL_MS = 500

export type Topic = "runs" | "traces" | "recording"

/**
 * Tells pages, by server-sent events, which topic to fetch again. Other processes make the changes, so it polls, and
 * only while a page listens.
 */
export function watchChanges(project: Project): { subscribe(): Response } {
  const listeners = new Set<(topic: Topic) => void>()
  const probes: Record<Topic, () => unknown> = {
    // A process that dies writes no event, yet its run's status changes.
    runs: () => [latestSequence(), rows<Owner>("SELECT * FROM runs WHERE owner IS NOT NULL").map(isAlive)],
    traces: () => allFolders(project).map((place) => [place.folder, changedAt(place)]),
    recording: () => statusOf(project),
  }
  const seen = new Map<Topic, string>()
  let timer: Timer | undefined

  function poll(): void {
    for (const topic of Object.keys(probes) as Topic[]) {
      const state = stateOf(probes[topic])
      if (state !== seen.get(topic)) for (const tell of listeners) tell(topic)
      seen.set(topic, state)
    }
  }

  function subscribe(): Response {
    let listener: (topic: Topic) => void
    const stream = new ReadableStream<string>({
      start(controller) {
        poll()
        timer ??= setInterval(poll, POLL_MS).unref()
        listener = (topic) => controller.enqueue(`data: ${topic}\n\n`)
        listeners.add(listener)
        controller.enqueue("retry: 2000\n\n")
      },
      cancel() {
        listeners.delete(listener)
        if (listeners.size > 0) return
        clearInterval(timer)
        timer = undefined
      },
    })
    return new Response(stream, { headers: { "content-type": "text/event-stream" } })
  }

  return { subscribe }
}

/** A failure is a state like any other: the page fetches again and shows the error. */
function stateOf(probe: () => unknown): string {
  try {
    return JSON.stringify(probe())
  } catch (error) {
    return messageOf(error)
  }
}
