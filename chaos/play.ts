import { setTimeout } from "node:timers/promises"
import { order } from "../test/host/team.ts"
import { aim, type Thrower, type Thrown } from "./aim.ts"
import { type Inspection, inspect } from "./bytes.ts"
import type { Turn } from "./faults.ts"
import { violationsOf } from "./invariants.ts"
import { command, type Entry, type RunJson, storedRun } from "./journal.ts"
import type { Command, Scenario, Writer } from "./scenario.ts"
import type { Stage } from "./stage.ts"
import { clearTheWay, keepTyping, newUser, switchBranch, type User } from "./user.ts"
import { type Ask, orderFor, scriptWriters } from "./writers.ts"

const TURN_MS = 120_000
const WIND_DOWN_MS = 20_000

/** What happened in a scenario. */
export type Story = {
  scenario: Scenario
  thrown: Thrown[]
  user: User
  asks: Ask[]
  events: Entry[]
  /** What the orchestrator was told at the end of each turn, and what each command printed. */
  reports: { at: number; text: string }[]
  /** As the run ended. */
  run: RunJson
  arrived: Writer[]
  violations: string[]
}

type Play = Pick<Story, "scenario" | "user" | "reports" | "violations"> & {
  stage: Stage
  thrower: Thrower
  /** The user keeps out of the writers' files, so nothing excuses a refusal. */
  isCalm: boolean
}

/** Runs the scenario's tasks to their end, undoes the work and applies it again. It stops at the first violation. */
export async function play(stage: Stage, scenario: Scenario): Promise<Story> {
  stage.reset()
  const [user, team] = [newUser(stage.app), scriptWriters(stage.app, scenario.writers)]
  using thrower = aim({ stage, scenario, user, team })
  const state: Play = { stage, scenario, user, thrower, reports: [], violations: [], isCalm: false }
  using _typing = keepTyping(stage.app, user, () => !state.isCalm)
  const { reports, violations } = state

  const { run, arrived } = await runToTheEnd(state)
  const story = {
    scenario,
    user,
    reports,
    violations,
    run,
    arrived,
    ...team,
    thrown: thrower.thrown,
    events: thrower.events(),
  }
  if (violations.length === 0) violations.push(...(await violationsOf(stage, story)))
  if (violations.length === 0 && arrived.length > 0 && (await handle(state, "undo", story)))
    await handle(state, "apply", story)
  thrower.events()
  return story
}

/** Resumes until the run has succeeded, or has had a calm turn with no fault. */
async function runToTheEnd(state: Play): Promise<Pick<Story, "run" | "arrived">> {
  const { stage, scenario, user, thrower, reports, violations } = state
  let session = await (await stage.server()).session()
  let message = orderFor(scenario)

  for (;;) {
    const thrownBefore = thrower.thrown.length
    const answering = Promise.race([session.prompt(message), setTimeout(TURN_MS, "hung" as const, { ref: false })])
    const turn: Turn = {
      pid: (await stage.server()).pid,
      over: Promise.allSettled([answering]),
      kill: stage.kill,
      abort: session.abort,
    }
    await thrower.during("run", turn)
    const answer = turn.cutBy === "kill" ? undefined : await answering
    if (answer === "hung") violations.push("finished: a turn never ended")
    else if (answer) reports.push({ at: Date.now(), text: answer.text })
    else {
      // The in-memory host forgets its sessions. Any message of the user's ends a move that was cut short.
      session = await (await stage.server()).session(stage.host === "memory" ? undefined : session.id)
      await session.prompt("Hello")
    }

    const id = thrower.events()[0]?.run
    if (!id) throw new Error(`No run started: ${reports.at(-1)?.text}`)
    const run = await atRest(stage, id)
    // A full disk kept a move from being taken back, and the user was told. Without --yes, this only ends that move.
    if (run.tasks.some(({ detail }) => detail?.includes("changed in part"))) {
      const { stdout, stderr } = await command(stage, "undo", id).ended
      reports.push({ at: Date.now(), text: `undo: ${stdout}${stderr}` })
    }
    const { arrived } = run.status === "running" ? { arrived: [] } : look(state)
    const hadNoFault = thrower.thrown.length === thrownBefore
    const isDone = (hadNoFault && state.isCalm) || (run.status === "succeeded" && !turn.cutBy)
    if (isDone || violations.length > 0 || run.status === "running") return { run, arrived }

    state.isCalm = hadNoFault
    if (scenario.clearsTheWay) clearTheWay(stage.app, user)
    if (user.branch !== "main") switchBranch(stage.app, user)
    message = order("agent_runs", { action: "resume", run: id })
  }
}

/** Gives the command until the work has moved. Gives whether it did, with no violation. */
async function handle(state: Play, action: Command, { run, arrived }: Story): Promise<boolean> {
  const { stage, scenario, user, thrower, reports, violations } = state
  const [before, goal] = action === "undo" ? [arrived, []] : [[], arrived]
  const violate = (text: string): boolean => violations.push(`${action}: ${text}`) === 0

  for (state.isCalm = false; ; ) {
    const thrownBefore = thrower.thrown.length
    const { process, ended } = command(stage, action, run.id, "--yes")
    const turn: Turn = {
      pid: process.pid,
      over: ended,
      kill: () => process.kill("SIGKILL"),
      abort: () => process.kill("SIGINT"),
    }
    await thrower.during(action, turn)
    const { code, stdout, stderr } = await ended
    reports.push({ at: Date.now(), text: `${action}: ${stdout}${stderr}` })
    const hadNoFault = thrower.thrown.length === thrownBefore
    if (/Nothing was changed/.test(stderr) && !Bun.deepEquals(look(state).arrived, before))
      violate(`"Nothing was changed", but the work has moved`)
    // Without --yes it changes nothing, but ends a move that was cut short, and journals one that a full disk kept out.
    if (!hadNoFault) await command(stage, action, run.id).ended
    const now = look(state)
    const hasMoved = Bun.deepEquals(now.arrived, goal)

    if (!hasMoved && !Bun.deepEquals(now.arrived, before)) violate("only some of the work moved")
    if (code === 0 && !hasMoved) violate("it reported success, and the work has not moved")
    if (/^Undone/m.test(stdout) && now.holders.length > 0) violate(`"Undone", but it is in ${now.holders.join(", ")}`)
    const tasks = (await storedRun(stage, run.id)).tasks.filter(({ id }) => arrived.some((writer) => writer.id === id))
    if (tasks.some(({ where }) => (where === "out") !== (now.arrived.length === 0)))
      violate("the journal says otherwise")
    if (violations.length > 0 || hasMoved) return violations.length === 0

    const isInTheWay = scenario.land !== "branch" && user.clashes.length > 0
    if (hadNoFault && state.isCalm) return !isInTheWay && violate(`it is refused: ${stderr.trim()}`)
    state.isCalm = hadNoFault
  }
}

function look({ stage, scenario, user, violations }: Play): Inspection {
  const inspection = inspect(stage.app, scenario, user)
  violations.push(...inspection.violations)
  return inspection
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
