import { isTable } from "../config/jsonc.ts"

type Reading = (value: unknown) => unknown

const text: Reading = (value) => (typeof value === "number" || typeof value === "boolean" ? String(value) : value)
const word: Reading = (value) => (typeof value === "string" ? value.toLowerCase() : value)
export const flag: Reading = (value) =>
  typeof value === "string" && /^(yes|on|true|no|off|false)$/i.test(value) ? /^(yes|on|true)$/i.test(value) : value
const number: Reading = (value) =>
  typeof value === "string" && /^\$?\d*\.?\d+$/.test(value) ? Number(value.replace("$", "")) : value
const texts: Reading = (value) => (Array.isArray(value) ? value.map(text) : value)
/** A comma inside braces belongs to the glob. */
const globs: Reading = (value) => (typeof value === "string" ? value.split(/,(?![^{]*\})/) : texts(value))

/** Reads each key its own way. One with no value is as good as absent. */
function table(readings: Record<string, Reading>): Reading {
  return (value) => {
    if (!isTable(value)) return value
    const read = ([key, field]: [string, unknown]): [string, unknown][] => {
      const reading = Object.hasOwn(readings, key) ? readings[key] : undefined
      return field === null ? [] : [[key, reading ? reading(field) : field]]
    }
    return Object.fromEntries(Object.entries(value).flatMap(read))
  }
}

const task = table({
  id: text,
  prompt: text,
  description: text,
  check: text,
  needs: (value) => (typeof text(value) === "string" ? commaList(String(value)) : texts(value)),
  maxIterations: number,
  isolate: flag,
  remote: flag,
  effort: word,
  protect: globs,
  files: globs,
  review: flag,
  attempts: (value) => (typeof number(value) === "string" ? commaList(String(value)) : number(value)),
  pick: word,
  atLeast: number,
  mustApprove: flag,
})

const input = table({ description: text, default: texts, list: flag, mergeBase: flag })

/** Gives each value of a hand-written plan the type that its key wants, where there is only one way to read it. */
export const asMeant: Reading = table({
  version: number,
  description: text,
  check: text,
  land: word,
  branch: text,
  budgetUsd: number,
  background: flag,
  review: flag,
  agents: (value) => [value].flat().map(task),
  inputs(value) {
    if (Array.isArray(value) && value.every((name) => typeof name === "string")) {
      return Object.fromEntries(value.map((name) => [name, null]))
    }
    return isTable(value) ? Object.fromEntries(Object.entries(value).map(([name, one]) => [name, input(one)])) : value
  },
})

export function commaList(text: string): string[] {
  return text
    .split(",")
    .map((part) => part.trim())
    .filter(Boolean)
}
