import type { Instance } from "./api.ts"
import { textOf } from "./parts.ts"
import { continuation, modelSwitch, queue, startTurn } from "./posts.ts"
import { hasTypedSince, latestMessages, memoryOf, type Step } from "./sessions.ts"

/**
 * `opencode run` exits at the first idle event, and the end of a text is the last thing the host waits for. It is the
 * end of the turn when the rest of the response calls no tool.
 */
export async function onTextEnd(instance: Instance, sessionID: string, answer: string): Promise<void> {
  const memory = memoryOf(sessionID)
  const step = memory.steps.agent
  const { signal } = memory.working
  if (!step || memory.info?.parentID || memory.latestStep !== step || (await step.finish) !== "answer") return
  if (signal.aborted || (memory.turn && memory.turn.createdAt > step.askedAt)) return
  const text = await offerIdle(instance, sessionID, step, answer)
  if (text && !signal.aborted) await queue(instance.api, sessionID, continuation(text))
}

/** Covers what the end of a text cannot: a turn that ends without text, and a transport other than `fetch`. */
export async function onIdle(instance: Instance, sessionID: string): Promise<void> {
  const { api } = instance
  const memory = memoryOf(sessionID)
  const { turn, steps, info } = memory
  if (!turn || info?.parentID) return
  // A message that arrived just as the host's loop was ending.
  if (memory.unanswered) return startTurn(api, sessionID, modelSwitch(turn.model))
  if (!steps.agent || memory.latestStep !== steps.agent || steps.agent.idleOffered) return

  const last = (await latestMessages(api, sessionID)).findLast(({ info }) => info.role === "assistant")
  if (last?.info.finish !== "stop" || last.info.error) return
  const text = await offerIdle(instance, sessionID, steps.agent, textOf(last.parts))
  if (text && memory.turn === turn) await startTurn(api, sessionID, continuation(text))
}

async function offerIdle(
  { offer }: Instance,
  sessionID: string,
  step: Step,
  answer: string,
): Promise<string | undefined> {
  if (step.idleOffered) return undefined
  step.idleOffered = true
  const isBehind = (): boolean => hasTypedSince(sessionID, step.askedAt)
  return (await offer.dispatch("idle", { sessionID, agent: step.agent, answer, isBehind })).continuation
}
