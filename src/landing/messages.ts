import { headOf } from "../base/clip.ts"
import { proseLines } from "../base/fences.ts"
import { listed, oneLine } from "../base/format.ts"
import { isTestFile } from "../base/test-files.ts"
import { tryGit } from "../git/git.ts"

const CONVENTIONAL = /^[a-z]+(\([^)]*\))?!?: \S/
const MAX_SUBJECT = 72
const SAMPLE = 20

/** What there is to say of a change. The `answer` may hold the child's own subject, on a line `Commit: …`. */
export type Authorship = { answer: string; description?: string; prompt: string; files: string[] }

export async function recentSubjects(checkout: string): Promise<string[]> {
  const { stdout } = await tryGit(checkout, ["log", `-${SAMPLE}`, "--no-merges", "--format=%s"])
  return stdout.split("\n").filter(Boolean)
}

/** A subject in the style of most of the `recent` ones. */
export function subjectFor({ answer, description, prompt, files }: Authorship, recent: string[]): string {
  const offered = proseLines(answer).flatMap(
    (line) => /^[\s*_-]*commit[*_]*:[\s*_`"]*(.+?)[\s*_`"]*$/i.exec(line.slice(0, 500))?.[1] ?? [],
  )
  const [asked = ""] = prompt.trim().split(/[.:]?\n|\.\s|\.$/)
  const isTelling = asked.includes(" ") && asked.length <= MAX_SUBJECT
  const given = oneLine(offered.at(-1) ?? description ?? (isTelling ? asked : `Update ${listed(files, 2)}`))
  const mostly = (pattern: RegExp): boolean =>
    recent.filter((subject) => pattern.test(subject)).length * 2 > recent.length
  const text = headOf(given, 2 * MAX_SUBJECT)
  if (mostly(CONVENTIONAL))
    return CONVENTIONAL.test(text) ? text : `${typeOf(text, files)}: ${withInitial(text, false)}`
  // Any other style, such as `area: what`, is for the child to follow.
  return offered.length > 0 ? text : withInitial(text, !mostly(/^\p{Ll}/u))
}

function typeOf(text: string, files: string[]): string {
  if (files.every(isTestFile)) return "test"
  if (files.every((file) => /\.(md|rst|adoc)$/.test(file))) return "docs"
  if (/^(fix|repair|correct|handle|prevent)/i.test(text)) return "fix"
  if (/^(add|implement|support|create|introduce)/i.test(text)) return "feat"
  return /^(refactor|rename|move|extract|simplify|split|migrate)/i.test(text) ? "refactor" : "chore"
}

/** A first word such as `API` or `parseDate` is a name, and stays. */
function withInitial(text: string, isCapital: boolean): string {
  return text.replace(/^\p{L}(?=\p{Ll}*( |$))/u, (letter) => (isCapital ? letter.toUpperCase() : letter.toLowerCase()))
}
