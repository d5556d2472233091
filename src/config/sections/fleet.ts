import { z } from "zod"
import { ceiling, secret, userOnly } from "../traits.ts"

export const fleet = {
  fleet: z
    .object({
      url: secret(z.string())
        .optional()
        .describe(
          "The Valkey or Redis server: redis://:PASSWORD@HOST, or rediss:// for TLS. OPENCODE_ULTRA_FLEET_URL beats it",
        ),
      ca: userOnly(z.string().min(1))
        .optional()
        .describe("The absolute path of a private certificate authority, for TLS"),
      remote: z.string().min(1).default("origin").describe("The name of the git remote that commits travel through"),
      queue: userOnly(z.string().regex(/^[\w.-]+$/))
        .optional()
        .describe("The queue's name. By default, the repository's name in that remote's address"),
      concurrency: ceiling(z.number().int().min(0), 0)
        .default(0)
        .describe("Remote tasks at once, over all workers. 0 means no limit"),
      waitMs: ceiling(z.number().int().positive())
        .default(60_000)
        .describe("How long a task waits on a queue that is down or has no workers"),
      leaseMs: ceiling(z.number().int().min(1000))
        .default(15_000)
        .describe("On a worker: how long it may be silent before its tasks go to another"),
    })
    .prefault({})
    .describe("Running tasks on other machines"),
}
