import instructions from "../../rules/handoff.md" with { type: "text" }
import { fill } from "../base/template.ts"
import { listLedgers, namesOf } from "../context/ledgers.ts"
import type { Command } from "./command.ts"

export const handoff: Command = {
  name: "handoff",
  description: "Save the current work as a ledger for a new session: /handoff [name]",
  async run(name, _sessionID, app) {
    if (app.config().disabled_tools.includes("ledger_save")) {
      throw new Error("it needs ledger_save, which disabled_tools switches off.")
    }
    return {
      send: `Write a handoff ledger of the current work${name ? `, named ${JSON.stringify(name)}` : ""}.`,
      notes: [fill(instructions, { ledgers: namesOf(await listLedgers(app.project)) })],
    }
  },
}
