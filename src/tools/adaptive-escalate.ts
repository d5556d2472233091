import { z } from "zod"
import { barToEscalation, recordPlea } from "../routing/escalation.ts"
import { keepReceipt, receiptFor } from "../routing/receipts.ts"
import { usesTiers } from "../routing/tiers.ts"
import { slotOf, subjectOf } from "../routing/work.ts"
import { defineTool } from "./tool.ts"

export const adaptiveEscalate = defineTool({
  name: "adaptive_escalate",
  description:
    "Record that your task seems beyond your model, and keep working. If its checks then fail, it continues one tier up.",
  input: z.object({
    reason: z.string().trim().min(1),
    evidence: z.string().trim().min(1).describe("What you tried and how it failed"),
  }),
  forChildren: true,
  when: usesTiers,
  async run(plea, { sessionID }, app) {
    const { work } = slotOf(sessionID)
    if (!work) return "Nothing was recorded: this session is not routed. Carry on."
    const bar = barToEscalation(work, app.config())
    const reasons = [bar ? `it cannot escalate: ${bar}` : "the request is on record"]
    const receipt = receiptFor("escalated", subjectOf(work), { ...work.choice, kind: "ready", reasons })
    keepReceipt(app, work.audience, receipt)
    recordPlea(work, plea)

    if (work.demand.isOwn) return "Recorded. Only delegated tasks escalate; adaptive_tier changes this session's tier."
    if (!work.task) return "Recorded. This task has no checks to fail, so say in your report what was beyond you."
    if (bar) return `Recorded, but this task cannot escalate: ${bar}. Carry on, and report what remains.`
    return "Recorded. Your model has not changed: carry on. If the checks keep failing, the task continues one tier up."
  },
})
