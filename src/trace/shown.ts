import type { Part } from "./conversation.ts"
import { parseBody } from "./formats/wire.ts"

/** A value of a tool call's arguments, under a name such as `agents[0].prompt`. */
export type Argument = { name: string; text: string }

/** With real quotes and line breaks: as JSON, a file's content would be one long line. Empty for broken JSON. */
export function argumentsOf(json: string): Argument[] {
  const leaves = (value: unknown, name: string): Argument[] => {
    const members = typeof value === "object" && value !== null ? Object.entries(value) : []
    if (members.length === 0) return name ? [{ name, text: bodyText(value) }] : []
    const nameOf = (key: string): string => (Array.isArray(value) ? `${name}[${key}]` : name ? `${name}.${key}` : key)
    return members.flatMap(([key, member]) => leaves(member, nameOf(key)))
  }
  return leaves(parseBody(json), "")
}

/** The texts that the page shows of a part, then the JSON that they were sent as. */
export function formsOf(part: Part): string[] {
  if (!("name" in part)) return [part.text]
  return [...argumentsOf(part.text).map(({ text }) => text), `${part.name} ${part.text}`]
}

export function bodyText(body: unknown): string {
  return typeof body === "string" ? body : (JSON.stringify(body, null, 2) ?? "")
}

/** What a search finds and the page marks. A space stands for any spacing, because a search box holds no line break. */
export function phrasePattern(...phrases: string[]): RegExp {
  const spelled = phrases.map((phrase) => phrase.trim().split(/\s+/).map(RegExp.escape).join("\\s+"))
  return new RegExp(spelled.join("|"), "iu")
}
