import { z } from "zod"
import {
  ageOf,
  findLedger,
  ledgersOfChats,
  listLedgers,
  namesOf,
  noteLedgerOf,
  readLedger,
} from "../context/ledgers.ts"
import { taskOfSession } from "../engine/live.ts"
import { defineTool } from "./tool.ts"

/** The notice of a recent ledger matches too. */
const TOPICS = /ledger|hand-?off|\bnotes\b|(last|earlier|previous) session/i

export const ledgerLoad = defineTool({
  name: "ledger_load",
  description: "Load saved notes. With no name, loads the latest ledger and lists the others.",
  input: z.object({ name: z.string().optional() }),
  forChildren: true,
  // Every task has it, so that the tools of siblings do not differ with their briefs.
  wanted: (said, _app, sessionID) => taskOfSession(sessionID) !== undefined || TOPICS.test(said),
  async run({ name = "" }, call, app) {
    const entries = await listLedgers(app.project)
    const wanted = name.trim()
    const entry = wanted
      ? (findLedger(entries, wanted) ?? findLedger(entries, wanted.replace(/\.md$/, "")))
      : (findLedger(entries, ledgersOfChats.get(call.sessionID)?.name ?? "") ?? entries[0])
    if (!entry && !wanted) return "No ledger has been saved in this project."
    if (!entry) throw new Error(`There is no ledger ${JSON.stringify(wanted)}. Ledgers: ${namesOf(entries)}.`)
    const others =
      !wanted && entries.length > 1 ? ` Others: ${namesOf(entries.filter((other) => other !== entry))}.` : ""
    const ledger = await readLedger(entry)
    noteLedgerOf(call.sessionID, ledger)
    return `Ledger ${JSON.stringify(entry.name)}, saved ${ageOf(entry)}.${others}\n\n${ledger.content}`
  },
})
