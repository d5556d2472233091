import { Redis, type RedisOptions } from "ioredis"
import type { Fleet } from "./settings.ts"

/** Reconnects for ever. Without a listener, ioredis would print each failure into the host's terminal. */
export function connect(fleet: Fleet, onError: (error: Error) => void, options: RedisOptions = {}): Redis {
  const tls = fleet.ca ? { tls: { ca: fleet.ca } } : {}
  // The ready check, like BullMQ's version check, needs `INFO`, which hosted servers may withhold.
  return new Redis(fleet.url, { ...tls, enableReadyCheck: false, retryStrategy: () => 500, ...options }).on(
    "error",
    onError,
  )
}
