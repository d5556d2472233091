import { readFileSync } from "node:fs"
import type { Config } from "../config/schema.ts"
import { tryGit } from "../git/git.ts"

export const URL_VARIABLE = "OPENCODE_ULTRA_FLEET_URL"

export type Fleet = Omit<Config["fleet"], "url" | "queue" | "ca"> & {
  /** Holds the password. Messages use `address`. */
  url: string
  address: string
  queue: string
  ca?: string
  checkout: string
}

/** The fleet that this checkout belongs to. Throws, saying what to set, when it cannot be used. */
export async function fleetOf(config: Config, checkout: string): Promise<Fleet> {
  const { remote, queue, ca } = config.fleet
  const text = process.env[URL_VARIABLE] || config.fleet.url
  if (!text) throw new Error(`Remote tasks need a fleet: set ${URL_VARIABLE}, or fleet.url in your own config.`)
  // The start of such a password would be read as the host, and shown.
  if (/\/\/.*[/?#].*@/.test(text))
    throw new Error("In the password of the fleet's address, write / as %2F, ? as %3F and # as %23.")
  const url = URL.parse(text.trim().replace(/^valkey/, "redis"))
  if (!url?.hostname || !["redis:", "rediss:"].includes(url.protocol)) {
    throw new Error("The fleet's address must be redis://:PASSWORD@HOST:PORT, or rediss:// for TLS.")
  }
  if (!url.password && !/^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname)) {
    throw new Error(
      `The fleet at ${url.host} needs a password in its address: its queue gives shell access to the workers.`,
    )
  }

  const { ok, stdout } = await tryGit(checkout, ["remote", "get-url", "--", remote])
  if (!ok || remote.startsWith("-"))
    throw new Error(`Commits travel through the git remote "${remote}" (fleet.remote), which this repository lacks.`)
  const repository = stdout
    .trim()
    .replace(/(\.git)?[\\/]*$/, "")
    .split(/[\\/:]/)
    .at(-1)
  const name = queue ?? `ultra-${encodeURIComponent(repository ?? "")}`
  return {
    ...config.fleet,
    url: url.href,
    address: url.host,
    queue: name,
    ca: ca && readFileSync(ca, "utf8"),
    checkout,
  }
}
