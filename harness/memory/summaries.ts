import { type Asker, complete } from "./provider.ts"
import { offerOf } from "./state.ts"

// The scripted model tells these requests from an agent's by the words that both real hosts use.
const TITLE_PROMPT = "You are a title generator."
const SUMMARY_PROMPT = "Summarise the conversation.\n<template>\n## Objective\n</template>"

/** Asks for a new session's title, beside its first request. */
export function entitle({ world, session, model }: Asker): void {
  if (session.hasTitle) return
  session.hasTitle = true
  const messages = [{ role: "system", content: TITLE_PROMPT }, ...session.history]
  void complete({ world, session, agent: "title", model }, "title", { messages })
}

/** Replaces the history with a summary and the hooks' notes. */
export async function compact(asker: Asker): Promise<void> {
  const { session } = asker
  const [offer, sessionID] = [offerOf(asker), session.info.id]
  const { instructions } = await offer.dispatch("compacting", { sessionID, instructions: [] })
  const messages = [...session.history, { role: "user", content: [SUMMARY_PROMPT, ...instructions].join("\n") }]
  const { text, failure } = await complete({ ...asker, agent: "compaction" }, "compaction", { messages })
  if (failure) throw new Error(failure.message)
  const { notes } = await offer.dispatch("compacted", { sessionID, notes: [] })
  session.history = [{ role: "user", content: [text, ...notes].join("\n\n") }]
}
