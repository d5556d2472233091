import { startCli } from "../harness/cli.ts"
import type { Sandbox } from "../harness/sandbox.ts"
import type { Figure } from "./figure.ts"
import { installRelease } from "./packages.ts"
import { openSide } from "./sides.ts"
import { timeWriters } from "./writers.ts"

const RELEASE = "824d39c"
const HOST = 2
const WRITERS = 40
const MODEL_MS = 600

/** It reads every writer's file, as a suite would, and names one that is wrong. */
const check = (name: string): string => `sleep 2; test -d ${name.split("/")[0]} && ! grep -rL '^1$' round* | grep .`

/** The work of writer 20 passes on its own branch, and fails on any merged tree. Its child gives up when told. */
const checkWithOneBad = (name: string): string => {
  const [round] = name.split("/")
  return `${check(name)} && { git symbolic-ref -q HEAD || test ! -e ${round}/writer20; }`
}

export async function run(): Promise<Figure[]> {
  const writing = { writers: WRITERS, modelMs: MODEL_MS, checkOf: check, expected: `${WRITERS} verified` }
  const timeOn = async (side: Sandbox, each = writing): Promise<number> => timeWriters(side, await side.serve(), each)
  await using release = await openSide(HOST, "bare", { plugins: [(await installRelease(RELEASE)).plugin] })
  await using ours = await openSide(HOST, "ours")
  await using troubled = await openSide(HOST, "ours")
  const [reference, ms] = [await timeOn(release), await timeOn(ours)]
  await timeOn(troubled, { ...writing, checkOf: checkWithOneBad, expected: `${WRITERS - 1} verified` })
  return [
    {
      figure: `Wall time of ${WRITERS} writers that share a 2 s check, against release ${RELEASE}`,
      reference,
      ours: ms,
      unit: "ms",
      target: 0.4,
    },
    {
      figure: "Their checks of merged trees, against 10",
      reference: 10,
      ours: await mergedChecks(ours),
      unit: "",
      target: 1,
    },
    {
      figure: "The same with one bad candidate, against 20",
      reference: 20,
      ours: await mergedChecks(troubled),
      unit: "",
      target: 1,
    },
  ]
}

async function mergedChecks(side: Sandbox): Promise<number> {
  return JSON.parse((await startCli(side, ["runs", "--json"]).ended).stdout)[0].mergedChecks
}
