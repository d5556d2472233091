import { setTimeout } from "node:timers/promises"
import { messageOf } from "../../base/errors.ts"
import type { Usage } from "../../host/port.ts"
import { spend } from "../budget.ts"
import type { LiveTask } from "../live.ts"

/** A host reports a step only when its tools have ended, and never if it is killed first. So we wait no longer than this. */
const REPORT_WAIT_MS = 1000
const ROUNDING_USD = 1e-9

/** `isMeasured` when the provider gave the figures. */
export type Estimate = Usage & { isMeasured: boolean }

/** A request that a provider has accepted, and so will bill. `estimate` never rejects. */
export type Accepted = { model: string; estimate(): Promise<Estimate | undefined>; counted?: Usage }

export function noteAccepted(task: LiveTask, request: Accepted, answered: Promise<unknown>): void {
  task.step.unreported = request
  const isAwaited = (): boolean => task.step.unreported === request
  async function countEarly(): Promise<void> {
    await answered
    await setTimeout(REPORT_WAIT_MS, undefined, { ref: false })
    const usage = isAwaited() ? await request.estimate() : undefined
    if (!usage?.isMeasured || !isAwaited()) return
    spend(task, request.model, usage)
    request.counted = usage
  }
  countEarly().catch((error) => task.live.app.host.log("warn", `A step is counted late: ${messageOf(error)}`))
}

export function spendReported(task: LiveTask, model: string, usage: Usage): void {
  const { tokens = 0, cost = 0 } = task.step.unreported?.counted ?? {}
  if (usage.tokens > 0) task.step.unreported = undefined
  const rest = { tokens: usage.tokens - tokens, cost: usage.cost - cost }
  // A busy host is late with most steps, and then mostly confirms what was counted.
  if (tokens === 0 || rest.tokens > 0 || rest.cost > ROUNDING_USD) spend(task, model, rest)
}

/** For when a step is over. Hosts count nothing for one that was stopped or broke off, or whose server gave no figures. */
export async function spendUnreported(task: LiveTask): Promise<void> {
  const request = task.step.unreported
  task.step.unreported = undefined
  const usage = request?.counted ? undefined : await request?.estimate()
  if (request && usage) spend(task, request.model, usage, !usage.isMeasured || undefined)
}
