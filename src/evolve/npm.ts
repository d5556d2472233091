import { sep } from "node:path"
import { z } from "zod"
import { startProcess } from "../base/spawn.ts"

const TIMEOUT_MS = 60_000

export type NpmPlace = { directory: string; signal?: AbortSignal }

/** Each start of npm takes a fifth of a second, so those who share a place share its answer. */
const configs = new WeakMap<NpmPlace, Promise<unknown>>()

const failure = z.object({ error: z.object({ code: z.string().optional(), summary: z.string() }) })

/** Asks npm itself, so that the user's registry, scopes, proxy and login apply and no key passes through here. */
async function npm(args: string[], { directory, signal }: NpmPlace): Promise<string> {
  const program = Bun.which("npm", { PATH: process.env.PATH })
  if (!program) throw new Error("npm is not on the PATH. Install Node.js, which brings it.")
  const child = startProcess([program, "--no-update-notifier", "--fetch-retries=0", ...args], {
    cwd: directory,
    stderr: "pipe",
    timeout: TIMEOUT_MS,
    signal,
  })
  const [output, errors, exitCode] = await Promise.all([
    new Response(child.stdout).text(),
    new Response(child.stderr).text(),
    child.exited,
  ])
  signal?.throwIfAborted()
  if (exitCode === 0) return output
  if (child.signalCode) throw new Error(`npm ${args[0]} gave no answer in ${TIMEOUT_MS / 1000} seconds.`)
  const reported = output.startsWith("{") ? failure.safeParse(JSON.parse(output)).data?.error : undefined
  throw Object.assign(new Error(reported?.summary ?? errors.trim()), { code: reported?.code })
}

export async function npmJson(args: string[], place: NpmPlace): Promise<unknown> {
  const output = await npm([...args, "--json"], place)
  return output.trim() === "" ? undefined : JSON.parse(output)
}

/** The folder whose `.npmrc` counts. For a member of a workspace that is the workspace's, and its own is ignored. */
export async function configRoot(place: NpmPlace): Promise<string> {
  // npm masks whatever looks like a key in what it prints, a UUID in a path too, so only the depth is taken from it.
  const depth = (await npm(["prefix"], place)).trim().split(sep).length
  return place.directory.split(sep).slice(0, depth).join(sep)
}

/** The registry that npm uses for this package, by npm's order: the scope's first, `publishConfig` over the config. */
export async function registryOf(
  name: string,
  place: NpmPlace,
  publishConfig: Record<string, unknown> = {},
): Promise<URL> {
  const listed = configs.get(place) ?? npmJson(["config", "list", "--no-workspaces"], place)
  configs.set(place, listed)
  const config = { ...z.looseObject({}).parse(await listed), ...publishConfig }
  const scoped = name.startsWith("@") ? config[`${name.split("/")[0]}:registry`] : undefined
  const url = new URL(String(scoped ?? config.registry).replace(/\/?$/, "/"))
  return new URL(url.pathname, url.origin)
}

export const PACKAGE_NAME = /^(?:@[a-z\d][\w.-]*\/)?[a-z\d][\w.-]*$/i
