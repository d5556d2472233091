import { afterAll, expect, test } from "bun:test"
import { appendFileSync, readdirSync } from "node:fs"
import { join } from "node:path"
import { violationsOf } from "../../chaos/invariants.ts"
import { play, type Story } from "../../chaos/play.ts"
import { type Fault, KINDS, type Kind, type Phase, type Scenario, scenarioOf } from "../../chaos/scenario.ts"
import { openStage, type Stage } from "../../chaos/stage.ts"
import { timelineOf } from "../../chaos/timeline.ts"
import { eachHost, until } from "../../harness/index.ts"

function fault(kind: Kind, phase: Phase, more: Partial<Fault> = {}): Fault {
  return { kind, phase, nth: 1, delayMs: 0, holdMs: 400, variant: 0, ...more }
}

/** The seed gives the graph. The faults are aimed early, so that each is thrown on however busy a machine. */
function scenario(seed: number, faults: Fault[]): Scenario {
  return { ...scenarioOf(seed), faults, clearsTheWay: true }
}

const mixed = {
  1: scenario(8, [
    fault("edit", "working"),
    fault("commit", "working"),
    fault("provider", "working"),
    fault("abort", "checking"),
    fault("switch", "landing"),
    fault("index-lock", "moving"),
  ]),
  2: scenario(21, [
    fault("kill", "branching"),
    fault("edit-same-file", "working", { variant: 1 }),
    fault("full-data", "checking"),
    fault("commit-same-file", "checking"),
    fault("full-journal", "landing"),
    fault("ref-lock", "moving"),
  ]),
}

const fullWhileLanding = scenario(8, [fault("full-then-kill", "landing")])

test("the quick part has every kind of fault, and a seed always gives the same scenario", () => {
  const kinds = [mixed[1], mixed[2], fullWhileLanding].flatMap(({ faults }) => faults.map(({ kind }) => kind))
  expect(kinds.sort()).toEqual(Object.keys(KINDS).sort())
  expect(scenarioOf(7)).toEqual(scenarioOf(7))
  expect(scenarioOf(7).faults).not.toEqual(scenarioOf(8).faults)
})

eachHost("Chaos", (host) => {
  let shared: Stage | undefined
  afterAll(() => shared?.[Symbol.asyncDispose]())

  /** The stage serves the next test only if nothing was violated. */
  async function survive(wanted: Scenario): Promise<{ stage: Stage; story: Story }> {
    const stage = shared ?? (await openStage(host.version))
    shared = undefined
    await using onFailure = new AsyncDisposableStack()
    onFailure.use(stage)
    const faults = wanted.faults.filter(({ kind }) => stage.disks || !kind.startsWith("full-"))
    if (faults.length < wanted.faults.length) console.warn("Full disks are skipped: a tmpfs cannot be mounted here.")

    const story = await play(stage, { ...wanted, faults })
    expect(await violationsOf(stage, story), timelineOf(story)).toEqual([])
    expect(story.thrown.map(({ kind }) => kind).sort()).toEqual(faults.map(({ kind }) => kind).sort())
    expect(story.run.status).toBe("succeeded")
    onFailure.move()
    shared = stage
    return { stage, story }
  }

  test("a graph of writers survives a mix of faults", async () => {
    await survive(mixed[host.version])
  })

  // The rest does not depend on the host, and this one starts sooner.
  if (host.version !== 2) return

  test("the journal's disk fills while a task lands; after a restart and a resume it has landed once", async () => {
    await survive(fullWhileLanding)
  })

  test("each invariant catches a violation that is planted", async () => {
    const { stage, story } = await survive(scenario(8, [fault("edit", "working"), fault("commit", "working")]))
    const { app, data } = stage
    const { writers } = story.scenario
    const [first, last] = [writers[0], writers.at(-1)]
    const planted = async (changed: Partial<Story> = {}) => violationsOf(stage, { ...story, ...changed })

    const late = { task: first.id, at: Date.now(), worked: false }
    const asks = [false, true].map((landed) => ({ ...late, landed }))
    const tasks = story.run.tasks.map((task) => (task.id === first.id ? { ...task, status: "working" } : task))
    expect(await planted({ asks, run: { ...story.run, status: "running", tasks } })).toEqual([
      "finished: w0 is working: no reason given",
      "asked: w0 was asked again after it had finished",
      "asked: w0 was asked again after it had landed",
      "stray: the run is still running",
      "journal: w0 is working, but main has its line",
    ])

    appendFileSync(join(app.project, last.file), `${last.line}\n`)
    app.git("checkout", "--", "notes.txt")
    app.git("branch", "ultra/left")
    app.git("update-ref", "refs/ultra/left", "main")
    const [pool] = readdirSync(join(data, "workspaces"))
    const tenancy = join("workspaces", pool, "left.state", "tenancy.json")
    app.write({ ".git/packed-refs.lock": "", "litter.txt": "", [join(data, tenancy)]: "{}" })
    const daemon = Bun.spawn(["sleep", "600"], { env: { ...app.env, ...stage.mark }, detached: true })
    await until(() => stage.offspring().includes(daemon.pid))
    expect(await planted()).toEqual([
      `once: ${last.id} arrived 2 times`,
      "user: an edit to notes.txt is lost",
      'user: the checkout was left with "?? litter.txt"',
      "stray: process sleep 600",
      "stray: refs/heads/ultra/left",
      "stray: refs/ultra/left",
      "stray: .git/packed-refs.lock",
      `stray: ${tenancy}`,
    ])
    daemon.kill()

    app.git("reset", "--hard", app.git("rev-list", "--max-parents=0", "main"))
    expect(await planted()).toEqual(
      expect.arrayContaining([
        "once: w0 neither arrived nor is kept",
        "user: a commit on main is lost or undone",
        "journal: w0 is verified, but main lacks its line",
        "journal: w0 did not land as the commit that it names",
      ]),
    )
  })
})
