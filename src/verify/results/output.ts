import { headOf, tailOf } from "../../base/clip.ts"
import type { TestResult } from "./observed.ts"

const CUT = "[… output cut …]"
const MIN_MESSAGE = 200
const ENDING = 100
const FRAME = /\n[ \t]+at .*/g

/**
 * Fits a check's output into `limit`, and marks each cut. Failing tests lead. Where none is known, a failure keeps the
 * `start` of its output too, since the first error is often there.
 */
export function checkOutput(
  { passed, output, start, tests = [] }: { passed: boolean; output: string; start: string; tests?: TestResult[] },
  limit: number,
): string {
  const failures = tests.filter(({ outcome }) => outcome === "failed")
  const list = failures.length > 0 ? `${listOf(failures, limit / 2)}\n\n` : ""
  if (list.length + output.length <= limit) return list + output
  const lead = list || (passed ? "" : `${headOf(Bun.stripANSI(start), limit / 4)}\n`)
  return `${lead}${CUT}\n${tailOf(output, limit - lead.length - CUT.length - 1)}`
}

function listOf(failures: TestResult[], limit: number): string {
  const share = Math.max(MIN_MESSAGE, Math.floor(limit / failures.length) - MIN_MESSAGE)
  const clip = (text: string): string => clipFailure(text, share)
  let list = `${failures.length} failed:`
  for (const [index, { name, file, message }] of failures.entries()) {
    const title = file && file !== name ? `${name} (${file})` : name
    const entry = `\n- ${clip(title)}${message ? `\n${clip(message).replace(/^(?=.)/gm, "  ")}` : ""}`
    if (index > 0 && list.length + entry.length > limit) return `${list}\n[… and ${failures.length - index} more]`
    list += headOf(entry, limit)
  }
  return list
}

/** Keeps the first `limit` characters and the last words outside the stack, where a long value leaves what was expected. */
export function clipFailure(text: string, limit: number): string {
  if (text.length <= limit) return text
  const head = headOf(text, limit)
  const rest = text.slice(head.length).replace(FRAME, "")
  return `${head} […] ${tailOf(rest, ENDING)}`.trimEnd()
}
