import type { App } from "../app.ts"
import { records } from "../journal/records.ts"
import { type Choice, modelLabel, type Route } from "./route.ts"
import type { Tier } from "./tiers.ts"

const KEEP = 500
const MAX_REASONS = 12
const MAX_REASON_LENGTH = 300

/** Holds names from the config and our own wording only: no prompt, header or provider message. */
export type Receipt = {
  at: number
  event: "routed" | "observed" | "switched" | "waiting" | "parked" | "refused" | "escalated"
  /** The agent, and the task if it is one. */
  subject: string
  model?: string
  tier?: Tier
  effort?: Choice["effort"]
  reasons: string[]
}

const store = records<Receipt>("receipt.v1", KEEP)

export function receiptFor(event: Receipt["event"], subject: string, found: Route): Receipt {
  const at = Date.now()
  if (found.kind === "refused") return { at, event: "refused", subject, reasons: [found.reason] }
  const { model, candidates, effort, reasons } = found
  return { at, event, subject, model: modelLabel(model), tier: candidates.tier, effort, reasons }
}

/** Stores a receipt, and announces it as `routing.notes` asks. */
export function keepReceipt(app: App, sessionID: string, receipt: Receipt, isChange = false): void {
  const reasons = receipt.reasons.slice(0, MAX_REASONS).map((reason) => reason.slice(0, MAX_REASON_LENGTH))
  const bounded = { ...receipt, subject: receipt.subject.slice(0, MAX_REASON_LENGTH), reasons }
  store.put(`${sessionID} ${crypto.randomUUID()}`, bounded)
  const { notes } = app.config().routing
  if (notes === "all" || (notes === "changes" && isChange)) void app.host.show(sessionID, describeReceipt(bounded))
}

/** Inheriting a model unchanged is no decision, and leaves no receipt. */
export function isDecision(found: Route): boolean {
  return found.kind === "refused" || !found.candidates.inherits || found.reasons.length > 1
}

/** Newest first. */
export function receiptsOf(sessionID: string): Receipt[] {
  return store.list(`${sessionID} `).map(({ value }) => value)
}

export function describeReceipt({ event, subject, model, reasons }: Receipt): string {
  const verbs: Record<Receipt["event"], string> = {
    routed: "uses",
    observed: "would use",
    switched: "moved to",
    waiting: "waits for",
    parked: "is parked for",
    refused: "has no model",
    escalated: "asked for a higher tier than",
  }
  return `${[subject, verbs[event], model].filter(Boolean).join(" ")}: ${reasons.join("; ")}`
}
