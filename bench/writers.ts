import { call, shell } from "../harness/calls.ts"
import type { Sandbox, Server } from "../harness/sandbox.ts"
import { testOf } from "./projects.ts"

/** With `hasWrong`, the second writer also breaks a test of the suite, and mends that when it is told. */
export type Job = { writers: number; check: "own test" | "suite"; hasWrong?: boolean }

/** Both are counted from the model's call. */
export type Times = { firstChildMs: number; ms: number }

let jobs = 0

/** Runs writers that each add a module and its test. The model answers at once, so none of the time is its own. */
export async function runJob(side: Sandbox, server: Server, { writers, check, hasWrong }: Job): Promise<Times> {
  jobs += 1
  const names = Array.from({ length: writers }, (_, index) => `job${jobs}writer${index}`)
  const agents = names.map((name) => ({
    agent: "hephaestus",
    prompt: name,
    check: check === "suite" ? "npm test" : `node --test test/${name}.js`,
    isolate: true,
  }))
  side.model.script(({ parentID, firstUser, lastUser, results }) => {
    if (!parentID) return results.at(-1)?.text ?? call("spawn_agent", { agents })
    if (results.length > 0) return "Written."
    if (lastUser.includes("This check failed")) return shell("echo 'module.exports = true' > shared.js")
    const name = names.find((each) => firstUser.includes(each)) as string
    const test = testOf(name, `() => require("assert")(require("../${name}.js"))`)
    const wrong = hasWrong && name === names[1] ? "; echo 'module.exports = false' > shared.js" : ""
    return shell(`echo 'module.exports = true' > ${name}.js; printf %s '${test}' > test/${name}.js${wrong}`)
  })
  const { text } = await (await server.session()).prompt("Go")
  if (!text.includes(`${writers} verified`) || side.read("shared.js").includes("false"))
    throw new Error(`The job did not come out right:\n${text}`)
  const { requests } = side.model
  const [asked, answered] = requests.filter(({ parentID }) => !parentID)
  const firstChild = requests.find(({ parentID }) => parentID)
  return { firstChildMs: firstChild.at - asked.at, ms: answered.at - asked.at }
}
