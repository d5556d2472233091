import { z } from "zod"
import { slotOf, subjectOf } from "../routing/assignment.ts"
import { barToEscalation, recordPlea } from "../routing/escalation.ts"
import { keepReceipt, receiptFor } from "../routing/receipts.ts"
import { usesTiers } from "../routing/tiers.ts"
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
    const { assignment } = slotOf(sessionID)
    if (!assignment) return "Nothing was recorded: this session is not routed. Carry on."
    const bar = barToEscalation(assignment, app.config())
    const reasons = [bar ? `it cannot escalate: ${bar}` : "the request is on record"]
    const receipt = receiptFor("escalated", subjectOf(assignment), { ...assignment.choice, kind: "ready", reasons })
    keepReceipt(app, assignment.audience, receipt)
    recordPlea(assignment, plea)

    if (assignment.demand.isOwn)
      return "Recorded. Only delegated tasks escalate; adaptive_tier changes this session's tier."
    if (!assignment.task) return "Recorded. This task has no checks to fail, so say in your report what was beyond you."
    if (bar) return `Recorded, but this task cannot escalate: ${bar}. Carry on, and report what remains.`
    return "Recorded. Your model has not changed: carry on. If the checks keep failing, the task continues one tier up."
  },
})
