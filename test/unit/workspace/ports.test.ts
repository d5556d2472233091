import { expect, test } from "bun:test"
import { freePort, releasePort } from "../../../src/workspace/ports.ts"

test("ports are free, distinct and below the ephemeral range", async () => {
  const ports = await Promise.all(Array.from({ length: 400 }, freePort))
  expect(new Set(ports).size).toBe(400)
  expect(Math.max(...ports)).toBeLessThan(32_768)
  await Bun.serve({ port: ports[0], hostname: "127.0.0.1", fetch: () => new Response() }).stop()
  for (const port of ports) releasePort(port)
})
