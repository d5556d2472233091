import { setTimeout } from "node:timers/promises"
import { order } from "../test/host/team.ts"
import { aim, type Thrown } from "./aim.ts"
import { type Entry, type RunJson, storedRun } from "./journal.ts"
import { type Scenario, SHARED_FILE, WRITERS_FILES } from "./scenario.ts"
import type { Stage } from "./stage.ts"
import { commit, newUser, type User } from "./user.ts"
import { type Ask, orderFor, scriptWriters } from "./writers.ts"

const TURN_MS = 120_000
const WIND_DOWN_MS = 20_000

/** What happened in a scenario, for the invariants to judge. */
export type Story = {
  scenario: Scenario
  thrown: Thrown[]
  user: User
  asks: Ask[]
  events: Entry[]
  /** What the orchestrator was told at the end of each turn. */
  reports: { at: number; text: string }[]
  /** What `git status` showed between turns that neither the user nor the shared writer had done. */
  disturbances: string[]
  /** The last turn never ended. */
  hung: boolean
  run: RunJson
}

/** Starts the scenario's run and resumes it, until it has had one turn with no fault or has nothing left to do. */
export async function play(stage: Stage, scenario: Scenario): Promise<Story> {
  stage.reset()
  const [user, team] = [newUser(), scriptWriters(stage.app, scenario.writers)]
  using thrower = aim({ stage, scenario, user, team })
  const { thrown } = thrower
  const reports: Story["reports"] = []
  const disturbances: string[] = []
  let message = orderFor(scenario.writers)
  let sessionID: string | undefined

  for (;;) {
    const session = await (await stage.server()).session(sessionID)
    const thrownBefore = thrown.length
    const answering = Promise.race([session.prompt(message), setTimeout(TURN_MS, "hung" as const, { ref: false })])
    const cutBy = await thrower.during(session, answering)
    const answer = cutBy === "kill" ? undefined : await answering
    const hung = answer === "hung"
    if (answer && !hung) reports.push({ at: Date.now(), text: answer.text })

    const id = thrower.events()[0]?.run
    if (!id) throw new Error(`No run started: ${reports.at(-1)?.text}`)
    const run = await atRest(stage, id)
    // After a kill, git may still be moving the user's branch.
    if (cutBy !== "kill") disturbances.push(...disturbancesIn(stage, user))
    const isDone = thrown.length === thrownBefore || (run.status === "succeeded" && !cutBy)
    if (isDone || hung || run.status === "running") {
      return { scenario, thrown, user, asks: team.asks, events: thrower.events(), reports, disturbances, hung, run }
    }

    const inTheWay = WRITERS_FILES.filter((file) => user.uncommitted.some((edit) => edit.file === file))
    if (scenario.clearsTheWay) for (const file of inTheWay) commit(stage.app, user, file)
    message = order("agent_runs", { action: "resume", run: id })
    sessionID = session.id
  }
}

export function disturbancesIn({ app }: Stage, user: User): string[] {
  const expected = [` M ${SHARED_FILE}`, ...user.uncommitted.map(({ status, file }) => `${status} ${file}`)]
  const entries = app.git("--no-optional-locks", "status", "--porcelain").split("\n")
  return entries.filter((entry) => entry && !expected.includes(entry))
}

/** An aborted turn ends before its run has wound down. */
async function atRest(stage: Stage, id: string): Promise<RunJson> {
  const deadline = Date.now() + WIND_DOWN_MS
  for (let pause = 250; ; pause *= 2) {
    const run = await storedRun(stage, id)
    if (run.status !== "running" || Date.now() > deadline) return run
    await Bun.sleep(Math.min(pause, 5000))
  }
}
