import { call, write } from "../harness/calls.ts"
import type { Sandbox, Server } from "../harness/sandbox.ts"
import { hasUsedTool } from "./sides.ts"

export type Writing = { writers: number; modelMs: number; checkOf(name: string): string; expected: string }

let rounds = 0

/** The time that isolated writers take, each adding one file in two model steps, until the model has their results. */
export async function timeWriters(
  side: Sandbox,
  server: Server,
  { writers, modelMs, checkOf, expected }: Writing,
): Promise<number> {
  rounds += 1
  const names = Array.from({ length: writers }, (_, index) => `round${rounds}/writer${index}`)
  const agents = names.map((name) => ({ agent: "hephaestus", prompt: name, check: checkOf(name), isolate: true }))
  side.model.script((request) => {
    if (!request.parentID) return request.results.at(-1)?.text ?? call("spawn_agent", { agents })
    if (request.lastUser.includes("This check failed")) return "<blocked>It cannot be mended.</blocked>"
    const name = request.firstUser.trim().split(/\s/)[0] as string
    return { delayMs: modelMs / 2, ...(hasUsedTool(request) ? { text: "Written." } : { calls: [write(name, "1")] }) }
  })
  const session = await server.session()
  const since = performance.now()
  const { text } = await session.prompt("Go")
  if (!text.includes(expected)) throw new Error(`Expected ${expected}, and got:\n${text}`)
  return performance.now() - since
}
