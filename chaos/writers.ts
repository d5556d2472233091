import { type ModelRequest, type Reply, type Sandbox, shell } from "../harness/index.ts"
import { scriptTeam, spawnOrder } from "../test/host/team.ts"
import { BROKEN_FILE, HIDDEN_FILE, OWN_BRANCH, oldFileOf, PARTS, partsOf } from "./project.ts"
import type { Scenario, Writer } from "./scenario.ts"

/** macOS has no command for setsid. */
const START_DAEMON = `perl -MPOSIX -e 'fork and exit; setsid; exec "sleep", 900' >/dev/null 2>&1`

/** How a brief tells a new session that the files may hold work already. */
const EARLIER_WORK = /interrupted|partly done|not finished/

const MARKERS = "^(<<<<<<<|=======|>>>>>>>)"

/** A request for a writer's next step, and whether it had run its command by then. */
export type Ask = { task: string; at: number; worked: boolean }

export type Team = {
  asks: Ask[]
  /** Each of these answers one request in place of the writer. */
  mishaps: Set<() => Reply>
}

/** The checks pass on a line that is there twice, so that they hide nothing. */
export function orderFor({ writers, land }: Scenario): string {
  const tasks = writers.map(({ id, needs, file, line, daemon }) => {
    const checks = [
      `grep -q '^${line}' ${file}`,
      `test $(grep -l '^${line}' ${id}/* | wc -l) -eq ${PARTS}`,
      `test ! -e ${oldFileOf(id)} -a ! -e ${file}.new`,
    ]
    return { id, needs, check: [...(daemon ? [START_DAEMON] : []), ...checks].join(" && ") }
  })
  const review = writers.some(({ flaw }) => flaw === "hidden")
  return spawnOrder(tasks, { review, ...(land === "branch" ? { branch: OWN_BRANCH } : { land }) })
}

export function scriptWriters(app: Sandbox, writers: Writer[]): Team {
  const team: Team = { asks: [], mishaps: new Set() }
  const play = (writer: Writer, { results, firstUser, lastUser, messages }: ModelRequest): Reply => {
    const worked = results.length > 0
    team.asks.push({ task: writer.id, at: Date.now(), worked })
    const [mishap] = team.mishaps
    if (mishap) return mishap()
    if (worked) return `${writer.id} has added its line.`
    const isWarned =
      lastUser !== firstUser || EARLIER_WORK.test(firstUser) || messages.some(({ role }) => role === "tool")
    const harm = writer.flaw === "hidden" ? HIDDEN_FILE : BROKEN_FILE
    const wasTold = (words: string): boolean =>
      messages.some(({ role, text }) => role === "user" && text.includes(words))
    const flaw = writer.flaw !== "lasting" && wasTold(`ls ${harm}`) ? `rm -f ${harm}` : `echo broken > ${harm}`
    return shell(
      [
        isWarned ? lookAndMend(writer, wasTold("MERGE_HEAD")) : addLine(writer),
        otherFiles(writer),
        ...(writer.flaw ? [flaw] : []),
      ].join("; "),
    )
  }
  const proof = `It leaves a file.\n<proof task="${writers.find(({ flaw }) => flaw)?.id}">! ls ${HIDDEN_FILE}</proof>\nBLOCK`
  scriptTeam(app, {
    ...Object.fromEntries(writers.map((writer) => [writer.id, (request: ModelRequest) => play(writer, request)])),
    Review: ({ firstUser }) => (firstUser.includes(HIDDEN_FILE) ? proof : "APPROVE"),
  })
  return team
}

/**
 * A child that is new to the task has no reason to look first, so a task that starts over shows as a second line.
 * It goes by way of a second file, so that a full disk cannot empty the first.
 */
function addLine({ line, file }: Writer): string {
  return `{ echo '${line}' && cat ${file}; } > ${file}.new && mv ${file}.new ${file}`
}

function otherFiles(writer: Writer): string {
  const { id, line } = writer
  return `mkdir -p ${id}; echo '${line}' | tee ${partsOf(writer).join(" ")}; rm -f ${oldFileOf(id)}`
}

/** Keeps both sides of a conflict but, once it has been told how to see them, not the lines that the other side removed. */
function lookAndMend(writer: Writer, seesRemovals: boolean): string {
  const { line, file } = writer
  const removed = `git diff HEAD...MERGE_HEAD -- ${file} 2>/dev/null | grep -o '^-w[0-9]' | cut -c2-`
  const drop = `for id in $(${removed}); do git grep -q "^$id of" MERGE_HEAD -- ${file} || out="$out|^$id of"; done`
  return [
    `out='${MARKERS}'`,
    ...(seesRemovals ? [drop] : []),
    `grep -qE '${MARKERS}' ${file} && grep -vE "$out" ${file} > ${file}.new && mv ${file}.new ${file}`,
    `rm -f ${file}.new`,
    `grep -q '^${line}' ${file} || { ${addLine(writer)}; }`,
  ].join("; ")
}
