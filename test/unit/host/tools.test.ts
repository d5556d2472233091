import { expect, jest, test } from "bun:test"
import { resolve } from "node:path"
import { z } from "zod"
import { throttle } from "../../../src/host/throttle.ts"
import { toolPaths } from "../../../src/host/tool-paths.ts"
import { toolSchema } from "../../../src/host/tool-schema.ts"

test("a schema keeps what guides a model and drops the rest", () => {
  const input = z.object({
    name: z.string().min(1).describe("Who"),
    count: z.number().int().min(1).default(3),
    extra: z.record(z.string(), z.unknown()).optional(),
  })
  expect(toolSchema(input)).toEqual({
    type: "object",
    properties: {
      name: { type: "string", description: "Who" },
      count: { type: "integer", minimum: 1, default: 3 },
      extra: { type: "object", additionalProperties: true },
    },
    required: ["name"],
  })
})

test("a patch writes every file it names", () => {
  const patchText =
    "*** Begin Patch\r\n*** Update File: a b.ts\r\n*** Move to: c.ts\r\n+*** Add File: no\r\n*** End Patch"
  const folder = resolve("project")
  expect(toolPaths("apply_patch", { patchText }, folder).writes).toEqual([
    resolve(folder, "a b.ts"),
    resolve(folder, "c.ts"),
  ])
  expect(toolPaths("grep", { path: "src" }, folder)).toEqual({ reads: [], writes: [] })
})

test("progress sends the first line at once, then the latest, and nothing once stopped", () => {
  jest.useFakeTimers()
  const sent: string[] = []
  const progress = throttle((title) => sent.push(title))
  for (const title of ["a", "b", "c"]) progress.push(title)
  jest.advanceTimersByTime(300)
  progress.push("d")
  progress.stop()
  jest.advanceTimersByTime(1000)
  jest.useRealTimers()
  expect(sent).toEqual(["a", "c"])
})
