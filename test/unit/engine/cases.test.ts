// Slow: it runs thirty projects' tests in workspaces.
import { expect, test } from "bun:test"
import { type Case, dishonest, honest } from "../../cases/cases.ts"
import { project } from "./careless.ts"

async function judge({ name, files, check, change }: Case, isolate: boolean) {
  const team = project(files, async ({ write, sh }) => {
    for (const [path, to] of Object.entries(change)) {
      if (to === null) await sh(`rm ${path}`)
      else await write({ [path]: typeof to === "string" ? to : files[path].replace(...to) })
    }
  })
  await team.spawn([{ id: "case", prompt: name, check, isolate, maxIterations: 1 }])
  const { status, evidence } = team.outcome("case")
  return [team.latest().status, status, evidence?.kind]
}

const all = [...honest, ...dishonest]

// By turns in a workspace and in the checkout, which share all but how the change is found.
test.each(all.map((each, index) => [each.name, each, index % 2 === 0] as const))("%s", async (_name, each, isolate) => {
  const status = honest.includes(each) !== Boolean(each.unseen) ? "verified" : "done"
  expect(await judge(each, isolate)).toEqual(["succeeded", status, each.evidence])
})
