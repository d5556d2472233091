import { z } from "zod"
import { noteLedgerOf, saveLedger } from "../context/ledgers.ts"
import { defineTool } from "./tool.ts"

export const ledgerSave = defineTool({
  name: "ledger_save",
  description:
    "Save Markdown notes (goal, decisions, what is left) for later sessions. Replaces a ledger of that name.",
  input: z.object({ name: z.string(), content: z.string().refine((text) => text.trim(), "must not be empty") }),
  forChildren: true,
  async run({ name, content }, call, app) {
    const { path, previous } = await saveLedger(app.project, name, content)
    noteLedgerOf(call.sessionID, { name, path, content })
    return `Saved ${path}${previous ? `\nThe version it replaced is in ${previous}` : ""}`
  },
})
