import { type ModelRequest, type Reply, type Sandbox, shell } from "../harness/index.ts"
import { scriptTeam, spawnOrder } from "../test/host/team.ts"
import type { Writer } from "./scenario.ts"

/** `detached` is setsid, which macOS has no command for. */
const START_DAEMON = `node -e 'child_process.spawn("sleep", ["900"], { detached: true, stdio: "ignore" }).unref()'`

/** How a brief tells a new session that the files may hold work already. */
const EARLIER_WORK = /interrupted|partly done|not finished/

const MARKERS = "'^(<<<<<<<|=======|>>>>>>>)'"

/** A request for a writer's next step, and whether it had run its command, or its line was on main, by then. */
export type Ask = { task: string; at: number; worked: boolean; landed: boolean }

export type Team = {
  asks: Ask[]
  /** Each of these answers one request in place of the writer. */
  mishaps: Set<() => Reply>
}

/** The checks pass on a line that is there twice, so that they hide nothing. */
export function orderFor(writers: Writer[]): string {
  return spawnOrder(
    writers.map(({ id, needs, isolate, file, line, daemon }) => {
      const check = [...(daemon ? [START_DAEMON] : []), `grep -qx '${line}' ${file}`].join(" && ")
      return { id, needs, isolate, check }
    }),
  )
}

export function scriptWriters(app: Sandbox, writers: Writer[]): Team {
  const team: Team = { asks: [], mishaps: new Set() }
  const play = (writer: Writer, request: ModelRequest): Reply => {
    const landed = copiesOf(writer.line, app.git("show", `main:${writer.file}`)) > 0
    const worked = request.results.length > 0
    team.asks.push({ task: writer.id, at: Date.now(), worked, landed })
    const [mishap] = team.mishaps
    if (mishap) return mishap()
    if (worked) return `${writer.id} has added its line.`
    const isWarned = request.lastUser !== request.firstUser || EARLIER_WORK.test(request.firstUser)
    return shell(
      isWarned || request.messages.some(({ role }) => role === "tool") ? lookAndMend(writer) : append(writer),
    )
  }
  scriptTeam(app, Object.fromEntries(writers.map((writer) => [writer.id, (request) => play(writer, request)])))
  return team
}

export function copiesOf(line: string, text: string): number {
  return text.split("\n").filter((each) => each === line).length
}

/** A child that is new to the task has no reason to look first, so a task that starts over shows as a second line. */
function append({ line, file }: Writer): string {
  return `echo '${line}' >> ${file}`
}

/** Keeps both sides of a conflict, by way of a second file so that a full disk cannot empty the first. */
function lookAndMend(writer: Writer): string {
  const { line, file } = writer
  return [
    `grep -qE ${MARKERS} ${file} && grep -vE ${MARKERS} ${file} > ${file}.new && mv ${file}.new ${file}`,
    `rm -f ${file}.new`,
    `grep -qx '${line}' ${file} || ${append(writer)}`,
  ].join("; ")
}
