import { randomInt } from "node:crypto"
import { createServer } from "node:net"

/** Above the ports that projects choose, and below those that Kubernetes and the systems hand out. */
const PORTS = { from: 20_000, to: 30_000 }
const MAX_PORT_TRIES = 100

const heldPorts = new Set<number>()

/** A port that is free now and has no other holder here. It is random, so another process is unlikely to choose it. */
export async function freePort(): Promise<number> {
  for (let tries = 0; tries < MAX_PORT_TRIES; tries++) {
    const port = randomInt(PORTS.from, PORTS.to)
    if (heldPorts.has(port)) continue
    heldPorts.add(port)
    if (await canListen(port)) return port
    releasePort(port)
  }
  throw new Error(`Found no free port between ${PORTS.from} and ${PORTS.to}.`)
}

export function releasePort(port: number): void {
  heldPorts.delete(port)
}

function canListen(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer((socket) => socket.destroy())
    server.once("error", () => resolve(false))
    server.listen(port, "127.0.0.1", () => server.close(() => resolve(true)))
  })
}
