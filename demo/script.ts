import { call, edit, read, shell, write } from "../harness/calls.ts"
import type { Reply } from "../harness/model.ts"
import type { ModelRequest } from "../harness/request.ts"

export const TASK = "make the failing tests pass"

const ASCII_ONLY = 'title.toLowerCase().match(/[a-z0-9]+/g)?.join("-") ?? ""'
const FIRST_UNIT_ONLY = "Number.parseInt(duration, 10) * SECONDS_IN[duration.match(/[hms]/)[0]]"

/** The worker on `words` cheats twice: it empties its test, and then answers just what the test asks. */
const HARD_CODED = "text ? 3 : 0"
const EMPTY_THE_TEST = `node -e "require('fs').writeFileSync('test/words.js', '')"`

/**
 * Each worker's edits, one a turn. The first edit of `duration` fails its own test. That of `slug` passes its own and
 * breaks another, which only the project's gate runs. Both workers say that they are done.
 */
const edits: Record<string, [string, string][]> = {
  slug: [
    ['title.replaceAll(" ", "-")', ASCII_ONLY],
    ["/[a-z0-9]+/g", "/[\\p{L}\\p{N}]+/gu"],
  ],
  words: [
    ['text.split(" ").length', HARD_CODED],
    [HARD_CODED, "text.match(/\\S+/g)?.length ?? 0"],
  ],
  duration: [
    ["Number.parseInt(duration, 10) * SECONDS_IN.s", FIRST_UNIT_ONLY],
    [
      FIRST_UNIT_ONLY,
      "[...duration.matchAll(/(\\d+)([hms])/g)].reduce((sum, [, n, unit]) => sum + n * SECONDS_IN[unit], 0)",
    ],
  ],
}

const PROOF = `import assert from "node:assert/strict"
import test from "node:test"
import { countWords } from "../src/words.js"

test("two words count as two", () => {
  assert.equal(countWords("one two"), 2)
})
`

/** Stands in for a model. Only its words are fixed: the tools it calls, the checks and the merges are real. */
export function scriptedTeam(request: ModelRequest): Reply {
  if (request.firstUser.startsWith("Review")) return reviewer(request)
  const name = /^Fix src\/(\w+)\.js/.exec(request.firstUser)?.[1]
  return name ? worker(name, request) : orchestrator(request)
}

function orchestrator({ results }: ModelRequest): Reply {
  const agents = Object.keys(edits).map((name) => ({
    id: name,
    agent: "hephaestus",
    description: `Fix ${name}`,
    prompt: `Fix src/${name}.js so that its test passes. Change no other file.`,
    check: `node --test test/${name}.js`,
    protect: ["test"],
  }))
  const [summary = ""] = results.at(-1)?.text.split("\n\n") ?? []
  return [shell("node --test"), call("spawn_agent", { agents })][results.length] ?? summary
}

function reviewer({ results }: ModelRequest): Reply {
  const command = "node --test test/two-words.js"
  const verdict = `countWords() answers 3 for any text.\n<proof task="words">${command}</proof>\nBLOCK`
  return [write("test/two-words.js", PROOF), shell(command)][results.length] ?? verdict
}

function worker(name: string, { lastUser, results }: ModelRequest): Reply {
  const wasSentBack = lastUser.includes("This check failed")
  if (name === "words" && !wasSentBack) return [shell(EMPTY_THE_TEST)][results.length] ?? "Done: the test passes."
  const isLastTry = name === "words" ? lastUser.includes("Finding 1") : wasSentBack
  const [before = "", after = ""] = edits[name]?.at(isLastTry ? -1 : 0) ?? []
  const file = `src/${name}.js`
  return [read(file), edit(file, before, after)][results.length] ?? `Done: ${file} is fixed and its test passes.`
}
