import type { Usage } from "../../host/port.ts"
import { spend } from "../budget.ts"
import type { LiveTask } from "../live.ts"

/** A request that a provider has accepted, and so will bill. `estimate` never rejects. */
type Accepted = { model: string; estimate(): Promise<Usage | undefined> }

const unreported = new WeakMap<LiveTask, Accepted>()

export function noteAccepted(task: LiveTask, request: Accepted): void {
  unreported.set(task, request)
}

export function spendReported(task: LiveTask, model: string, usage: Usage): void {
  if (usage.tokens > 0) unreported.delete(task)
  spend(task, model, usage)
}

/** For when a step is over. Hosts count nothing for one that was stopped or broke off, or whose server gave no figures. */
export async function spendUnreported(task: LiveTask): Promise<void> {
  const request = unreported.get(task)
  unreported.delete(task)
  const usage = await request?.estimate()
  if (request && usage) spend(task, request.model, usage)
}
