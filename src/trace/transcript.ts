import { formatDuration, plural } from "../base/format.ts"
import type { Part } from "./conversation.ts"
import type { Entry } from "./entry.ts"
import { jsonText } from "./formats/wire.ts"
import type { Inspection } from "./inspect.ts"
import type { Session } from "./sessions.ts"

export function sessionLine({ ref, metadata, totals }: Session, depth = 0): string {
  const when = new Date(totals.lastAt || metadata.createdAt).toLocaleString("sv").slice(0, 16)
  const size = `${plural(totals.requests, "request")}, ${plural(totals.input + totals.output, "token")}`
  return ["  ".repeat(depth) + ref, when, metadata.agent, size, metadata.title].filter(Boolean).join("  ")
}

export function entryLine({ seq, status, model, purpose, ms, writer, usage, problem, gist }: Entry): string {
  const tokens = usage && `${usage.input} in (${usage.cacheRead} cached), ${usage.output} out`
  const time = ms === undefined ? writer && "unfinished" : formatDuration(ms)
  return [`#${seq}`, status, model, purpose !== "agent" && purpose, time, tokens, problem ?? gist]
    .filter(Boolean)
    .join("  ")
}

export function transcript({ record, stream, entry, conversation, changes }: Inspection): string {
  const head = [entryLine(entry), `${record.request.method} ${record.request.url}`]
  if (!conversation) {
    return [
      ...head,
      "\n[request]",
      jsonText(record.request.body),
      "\n[response]",
      stream ?? jsonText(record.response.body),
    ].join("\n")
  }
  if (changes && !changes.refused) {
    const { cacheBreak, since } = changes
    head.push(
      cacheBreak
        ? `The cached prefix of #${since} broke in ${cacheBreak.where}.`
        : `The cached prefix of #${since} holds.`,
    )
  }
  const turns = [...conversation.messages, { role: "reply", parts: conversation.reply }]
  return [
    ...head,
    ...turns.flatMap(({ role, parts }) => [`\n[${role}]`, ...parts.map(partText)]),
    ...(conversation.unread ? [conversation.unread] : []),
  ].join("\n")
}

function partText(part: Part): string {
  if (part.kind === "text") return part.text
  return `(${part.kind.replace("-", " ")}${"name" in part ? ` ${part.name}` : ""}) ${part.text}`
}
