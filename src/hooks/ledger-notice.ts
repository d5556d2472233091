import notice from "../../rules/ledger-notice.md" with { type: "text" }
import { fill } from "../base/template.ts"
import { ageOf, listLedgers } from "../context/ledgers.ts"
import type { Hook } from "./hook.ts"

const RECENT_MS = 7 * 24 * 60 * 60 * 1000

export const ledgerNotice: Hook = {
  name: "ledger-notice",

  async message({ isRoot, isFirst, notes }, app) {
    if (!isRoot || !isFirst || app.config().disabled_tools.includes("ledger_load")) return undefined
    const [latest] = await listLedgers(app.project)
    if (!latest || Date.now() - latest.modifiedAt > RECENT_MS) return undefined
    return { notes: [...notes, fill(notice, { name: JSON.stringify(latest.name), age: ageOf(latest) })] }
  },
}
