import { z } from "zod"
import { ageOf, findLedger, listLedgers, namesOf, readLedger } from "../context/ledgers.ts"
import { defineTool } from "./tool.ts"

export const ledgerLoad = defineTool({
  name: "ledger_load",
  description: "Load saved notes. With no name, loads the latest ledger and lists the others.",
  input: z.object({ name: z.string().optional() }),
  forChildren: true,
  async run({ name = "" }, _call, app) {
    const entries = await listLedgers(app.project)
    const wanted = name.trim()
    const entry = wanted
      ? (findLedger(entries, wanted) ?? findLedger(entries, wanted.replace(/\.md$/, "")))
      : entries[0]
    if (!entry && !wanted) return "No ledger has been saved in this project."
    if (!entry) throw new Error(`There is no ledger ${JSON.stringify(wanted)}. Ledgers: ${namesOf(entries)}.`)
    const others = !wanted && entries.length > 1 ? ` Others: ${namesOf(entries.slice(1))}.` : ""
    return `Ledger ${JSON.stringify(entry.name)}, saved ${ageOf(entry)}.${others}\n\n${(await readLedger(entry)).content}`
  },
})
