import { expect, test } from "bun:test"
import { memoryApp } from "../../../harness/memory-host.ts"
import { configSchema } from "../../../src/config/schema.ts"
import { fleetOf } from "../../../src/fleet/settings.ts"
import { scratchRepository } from "../../scratch.ts"
import { drive } from "../engine/drive.ts"

const { folder, git } = scratchRepository({ "a.txt": "" })
git("remote", "add", "origin", "git@example.com:team/shop.git")

// Only reads the settings: nothing here connects.
const fleet = (settings: object) => fleetOf(configSchema.parse({ fleet: settings }), folder)

test("an address off loopback needs a password, which no message shows", async () => {
  await expect(fleet({ url: "redis://queue.example.com" })).rejects.toThrow("needs a password")
  expect(await fleet({ url: "valkeys://:s3cret@queue.example.com:6380" })).toMatchObject({
    url: "rediss://:s3cret@queue.example.com:6380",
    address: "queue.example.com:6380",
    queue: "ultra-shop",
  })
  expect(await fleet({ url: "http://:s3cret@x" }).catch(String)).toBe(
    "Error: The fleet's address must be redis://:PASSWORD@HOST:PORT, or rediss:// for TLS.",
  )
})

test.each(["12/34", "pass#word"])("the password %s is not shown, and works once it is encoded", async (password) => {
  const address = (text: string) => ({ url: `redis://me:${text}@queue.example.com` })
  expect(await fleet(address(password)).catch(String)).toEndWith("write / as %2F, ? as %3F and # as %23.")
  expect((await fleet(address(encodeURIComponent(password)))).address).toBe("queue.example.com")
})

test("the remote must be one that the repository has", async () => {
  await expect(fleet({ url: "redis://127.0.0.1", remote: "--upload-pack=x" })).rejects.toThrow(
    "which this repository lacks",
  )
})

test("without an address a remote task is refused, and the queue's code is not loaded", async () => {
  const { spawn } = drive(memoryApp(folder, {}, async () => "ok"))
  await expect(spawn([{ id: "far", remote: true }])).rejects.toThrow("set OPENCODE_ULTRA_FLEET_URL")
  expect(Object.keys(require.cache).filter((path) => /bullmq|ioredis/.test(path))).toEqual([])
})
