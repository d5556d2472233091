// A plugin that tells the benchmark what the host's heap holds, and how much of that is opencode-ultra's state.
import { heapStats } from "bun:jsc"
import { dirname, join } from "node:path"

export type Heap = { host: number; plugin: number }

const WORD = 8
const globals = globalThis as any

function listen(): void {
  globals.heapProbe ??= Bun.serve({
    unix: process.env.HEAP_PROBE_SOCKET as string,
    fetch() {
      Bun.gc(true)
      const heap: Heap = { host: heapStats().heapSize, plugin: reachable(pluginExports()) }
      return Response.json(heap)
    },
  })
}

/** The runs, the leases and every session's state are among what the plugin's loaded modules export. */
function pluginExports(): unknown[] {
  const start = Object.keys(require.cache).find((path) => path.endsWith(join("src", "start.ts")))
  if (!start) throw new Error("The plugin is not loaded.")
  const loaded = Object.keys(require.cache).filter((path) => path.startsWith(dirname(start)))
  return loaded.flatMap((path) => Object.values(require.cache[path]?.exports))
}

/** The bytes of data that can be reached from a value. What only a closure holds shows in the host's heap alone. */
function reachable(root: unknown): number {
  const seen = new Set([root])
  let bytes = 0
  for (const value of seen) {
    if (typeof value === "string") bytes += value.length
    if (typeof value !== "object" || value === null) continue
    const parts =
      value instanceof Map || value instanceof Set
        ? [...value.keys(), ...value.values()]
        : Object.values(Object.getOwnPropertyDescriptors(value)).map((property) => property.value)
    bytes += WORD * (parts.length + 2)
    for (const part of parts) seen.add(part)
  }
  return bytes
}

export default {
  id: "heap-probe",
  async server() {
    listen()
    return {}
  },
  setup: listen,
}
