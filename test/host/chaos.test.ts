// Slow: it plays whole runs, with restarts.
import { expect, test } from "bun:test"
import { appendFileSync, chmodSync, rmSync } from "node:fs"
import { join } from "node:path"
import { inspect } from "../../chaos/bytes.ts"
import { violationsOf } from "../../chaos/invariants.ts"
import { play, type Story } from "../../chaos/play.ts"
import { gateLogOf } from "../../chaos/project.ts"
import {
  type Fault,
  KINDS,
  type Kind,
  type Phase,
  type Scenario,
  scenarioOf,
  type Writer,
} from "../../chaos/scenario.ts"
import { openStage, type Stage } from "../../chaos/stage.ts"
import { timelineOf } from "../../chaos/timeline.ts"
import { allHosts, until } from "../../harness/index.ts"

function fault(kind: Kind, phase: Phase): Fault {
  return { kind, phase, nth: 1, delayMs: 0, holdMs: 400, variant: 0 }
}

function scenario(land: Scenario["land"], faults: Partial<Scenario["faults"]>, flaw?: Writer["flaw"]): Scenario {
  const writers = [
    { id: "w0", file: "a.txt", line: "w0 of 0", needs: [], daemon: true },
    { id: "w1", file: "b.txt", line: "w1 of 0", needs: [], daemon: false, flaw },
  ]
  return { seed: 0, land, writers, faults: { run: [], undo: [], apply: [], ...faults }, clearsTheWay: true }
}

const scenarios = {
  1: scenario("commits", {
    run: [
      fault("stage", "working"),
      fault("commit", "working"),
      fault("provider", "working"),
      fault("abort", "checking"),
      fault("index-lock", "moving"),
    ],
    undo: [fault("kill", "replacing")],
    apply: [fault("full-checkout", "replacing")],
  }),
  2: scenario("changes", {
    run: [
      fault("clash", "working"),
      fault("full-data", "checking"),
      fault("save", "moving"),
      fault("kill", "replacing"),
    ],
    undo: [fault("full-checkout", "moving")],
  }),
  memory: scenario(
    "branch",
    {
      run: [
        fault("switch", "working"),
        fault("full-journal", "merging"),
        fault("ref-lock", "finishing"),
        fault("full-then-kill", "moving"),
      ],
    },
    "mended",
  ),
}

test("the quick part has every kind of fault, and a seed always gives the same scenario", () => {
  const kinds = Object.values(scenarios).flatMap(({ faults }) =>
    Object.values(faults)
      .flat()
      .map(({ kind }) => kind),
  )
  expect(new Set<string>(kinds)).toEqual(new Set(Object.keys(KINDS)))
  expect(scenarioOf(7)).toEqual(scenarioOf(7))
  expect(scenarioOf(7).faults).not.toEqual(scenarioOf(8).faults)
})

async function survive(stage: Stage, wanted: Scenario): Promise<Story> {
  if (!stage.disks) console.warn("Full disks are skipped: a tmpfs cannot be mounted here.")
  const story = await play(stage, wanted)
  expect(story.violations, timelineOf(story)).toEqual([])
  // A move may be over before a busy machine lets its fault be thrown.
  const early = wanted.faults.run.filter(({ phase }) => phase === "working").map(({ kind }) => kind)
  expect(story.thrown.map(({ kind }) => kind)).toEqual(expect.arrayContaining(early))
  expect([story.run.status, story.reports.at(-1).text]).toEqual(["succeeded", expect.stringContaining("Applied.")])
  return story
}

allHosts("Chaos", (host) => {
  const name = host.isReal ? host.version : "memory"

  test(`work that lands as ${scenarios[name].land} survives faults, and so does its undo`, async () => {
    await using stage = await openStage(name)
    await survive(stage, scenarios[name])
  })

  if (host.isReal) return

  test("each invariant catches a violation that is planted", async () => {
    await using stage = await openStage(name)
    const story = await survive(stage, scenario("commits", { run: [fault("commit", "working")] }, "hidden"))
    const { app } = stage
    const seen = () => inspect(app, story.scenario, story.user).violations

    const asks = [{ task: "w0", at: Date.now(), worked: true }]
    const tasks = story.run.tasks.map((task) => (task.id === "w0" ? { ...task, status: "working" } : task))
    app.git("update-ref", "refs/ultra/left", "main")
    app.write({ ".git/packed-refs.lock": "", "hidden.js": "" })
    const daemon = Bun.spawn(["sleep", "600"], { env: { ...app.env, ...stage.mark }, detached: true })
    await until(() => stage.offspring().includes(daemon.pid))
    expect(
      await violationsOf(stage, { ...story, asks, arrived: [], run: { ...story.run, status: "running", tasks } }),
    ).toEqual([
      "kept: w0 neither arrived nor is kept",
      "finished: w0 is working: no reason given",
      "reviewed: work arrived that fails a reviewer's proof",
      "asked: w0 was asked again after it had arrived",
      "stray: the run is still running",
      "stray: process sleep 600",
      "stray: refs/ultra/left",
      "stray: .git/packed-refs.lock",
      "journal: w1 is verified, but its work has not arrived",
    ])
    daemon.kill()
    rmSync(join(app.project, ".git/packed-refs.lock"))

    chmodSync(join(app.project, "a.txt"), 0o644)
    appendFileSync(join(app.project, "a.txt"), "w0 of 0\n")
    app.write({ "b.txt": app.read("b.txt").replaceAll("\r", ""), "litter.txt": "", "broken.txt": "" })
    rmSync(gateLogOf(app))
    expect(seen()).toEqual(
      expect.arrayContaining([
        "user: a.txt has the mode 644",
        'user: b.txt has "1" in place of "1\\r"',
        "user: the checkout was left with litter.txt",
        "whole: the files: w0 is there in part, or twice",
        "checked: the files: it has work that breaks the gate",
        'checked: main: the gate never passed on "w0 of 0 w1 of 0" together',
      ]),
    )

    app.git("reset", "--soft", app.git("rev-list", "--max-parents=0", "main"))
    app.git("add", ".env")
    app.git("commit", "--message=Not the user's")
    expect(seen()).toEqual(
      expect.arrayContaining([
        "user: a commit on main is lost",
        "private: a commit that is not the user's holds their text",
        "private: git's objects hold an untracked file",
      ]),
    )
  })
})
