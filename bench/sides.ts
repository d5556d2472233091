import { join } from "node:path"
import { call, type ToolCall, task } from "../harness/calls.ts"
import type { HostVersion } from "../harness/driver.ts"
import type { ModelRequest } from "../harness/request.ts"
import { createSandbox, type Sandbox, type SandboxOptions } from "../harness/sandbox.ts"
import { median } from "./figure.ts"
import { installOurs, installRelease, installSlim, SLIM } from "./packages.ts"

/** For the groups that take too long to run on both. */
export const HOST: HostVersion = process.env.ULTRA_HOST === "1" ? 1 : 2

export const HOSTS: HostVersion[] = process.env.ULTRA_HOST ? [HOST] : [1, 2]

type Name = "bare" | "slim" | "release" | "ours"

/** A real OpenCode with no plugin, with the rival, or with this one as last released or as it is. */
export type Side = Sandbox & {
  name: Name
  /** The calls with which one step hands each prompt to that side's implementer. */
  delegate(prompts: string[]): ToolCall[]
  /** The same for its agent that only reads. */
  askReaders(prompts: string[]): ToolCall[]
  [Symbol.asyncDispose](): Promise<void>
}

const AGENTS: Record<Name, [implementer: string, reader: string]> = {
  bare: ["general", "explore"],
  slim: ["fixer", "explorer"],
  release: ["hephaestus", "explore"],
  ours: ["hephaestus", "explore"],
}

const INSTALL = { slim: installSlim, release: installRelease, ours: installOurs }

const SLIM_CONFIG = { autoUpdate: false, companion: { enabled: false }, disabled_mcps: ["context7", "gh_grep"] }

export async function openSide(host: HostVersion, name: Name, options: SandboxOptions = {}): Promise<Side> {
  const installed = name === "bare" ? [] : [await INSTALL[name]()]
  // Whatever a plugin might still fetch goes to a proxy that refuses it, and not to the network.
  const proxy = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response(null, { status: 403 }) })
  const sandbox = await createSandbox(host, {
    ...options,
    plugins: [...installed.map(({ plugin }) => plugin), ...(options.plugins ?? [])],
    env: {
      HTTP_PROXY: proxy.url.origin,
      HTTPS_PROXY: proxy.url.origin,
      NO_PROXY: "127.0.0.1,localhost",
      ...options.env,
    },
  })
  sandbox.write({ [join(sandbox.configDir, `${SLIM}.json`)]: JSON.stringify(SLIM_CONFIG) })
  const dispose = (): Promise<void> => sandbox.dispose().finally(() => proxy.stop(true))
  const handTo = (agent: string) => (prompts: string[]) =>
    name === "bare" || name === "slim"
      ? prompts.map((prompt) => task(agent, prompt))
      : [call("spawn_agent", { agents: prompts.map((prompt) => ({ agent, prompt })) })]
  const [delegate, askReaders] = AGENTS[name].map(handTo)
  return { ...sandbox, name, delegate, askReaders, [Symbol.asyncDispose]: dispose }
}

/** Does some work with bare OpenCode, the rival and ours, in that order. */
export async function withSides<T>(
  host: HostVersion,
  options: SandboxOptions,
  work: (sides: Side[]) => Promise<T>,
): Promise<T> {
  await using bare = await openSide(host, "bare", options)
  await using slim = await openSide(host, "slim", options)
  await using ours = await openSide(host, "ours", options)
  return await work([bare, slim, ours])
}

/** The median of one measure for each side, from samples in the order of `withSides`. */
export function medians<Sample>(
  samples: Sample[][],
  measure: (sample: Sample) => number,
): { reference: number; slim: number; ours: number } {
  const [reference, slim, ours] = samples.map((side) => median(side.map(measure)))
  return { reference, slim, ours }
}

/** The limits on children, lifted, because the hosts' own delegation has none. */
export const UNLIMITED = { background_task: { defaultConcurrency: 0 }, safety: { maxTotalSpawned: 0 } }

/** Slim adds a user message after tool results, so the request's own `results` would miss them. */
export function hasUsedTool({ messages }: ModelRequest): boolean {
  return messages.some(({ role }) => role === "tool")
}
