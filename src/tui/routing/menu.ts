import { hasJournal } from "../../journal/database.ts"
import { markHealthy } from "../../routing/health.ts"
import { describeReceipt, receiptsOf } from "../../routing/receipts.ts"
import { ailments, NOTHING_ROUTED, statusReport } from "../../routing/reports.ts"
import { printable } from "../text.ts"
import { editPreferences } from "./preferences.ts"
import { browse, type Item, type Scene } from "./scene.ts"
import { editTiers } from "./tier-editor.ts"

export function openMenu(scene: Scene): Promise<void> {
  const { terminal, snapshot } = scene
  const inChat = (verb: string) => async (): Promise<"close"> => {
    await terminal.runCommand("adaptive", verb)
    return "close"
  }
  // A server whose journal is broken keeps these facts in its own memory.
  const shown = (verb: string, show: (scene: Scene) => Promise<void>): Item["choose"] =>
    hasJournal() && !snapshot.problem ? () => show(scene) : inChat(verb)

  return browse(terminal, "Routing", () => [
    { title: "Status", description: "mode, model and capacity left", choose: shown("status", showStatus) },
    { title: "Why", description: "the latest choices of a model", choose: shown("why", showReceipts) },
    { title: "Health", description: "models that are out", choose: shown("health", showHealth) },
    { title: "Tiers", description: "edit the lists of models", choose: () => editTiers(scene) },
    { title: "Preferences", description: "mode, notes and escalation", choose: () => editPreferences(scene) },
    { title: "Doctor", description: "look for problems, in the chat", choose: inChat("doctor") },
  ])
}

function showStatus({ terminal, snapshot, settings }: Scene): Promise<void> {
  const report = statusReport(settings().config, terminal.place().directory, snapshot.sessionID)
  return terminal.alert("Status", report.split("\n").map(printable).join("\n"))
}

function showReceipts({ terminal, snapshot: { sessionID } }: Scene): Promise<void> {
  const receipts = sessionID ? receiptsOf(sessionID) : []
  if (receipts.length === 0) return terminal.alert("Why", NOTHING_ROUTED)
  return browse(terminal, "Why, newest first", () =>
    receipts.map((receipt) => {
      const time = new Date(receipt.at).toLocaleTimeString()
      const title = describeReceipt(receipt)
      const [decision] = describeReceipt({ ...receipt, reasons: [] }).split(/: $/)
      const lines = [`${decision}:`, ...receipt.reasons.map((reason) => `- ${reason}`)]
      return { title, footer: time, choose: () => terminal.alert(`Why, at ${time}`, lines.map(printable).join("\n")) }
    }),
  )
}

async function showHealth({ terminal }: Scene): Promise<void> {
  await browse(terminal, "Health", () =>
    ailments().map(({ model, text }) => ({
      title: model,
      description: text,
      async choose() {
        if (await terminal.confirm("Mark it healthy?", printable(`${model} ${text}.`))) markHealthy(model)
      },
    })),
  )
  if (ailments().length === 0) await terminal.alert("Health", "Every model is healthy.")
}
