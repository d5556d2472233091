import type { Offer } from "../offer.ts"

/**
 * What OpenCode 2 passes to `setup`. Its published types describe a later version and brand every id, so the calls
 * are left open here and held by the tests on the real host.
 */
export type Context = {
  app: { name: string; version: string }
  location: { directory: string; project: { directory: string } }
} & Record<
  | "agent"
  | "command"
  | "event"
  | "mcp"
  | "model"
  | "permission"
  | "provider"
  | "session"
  | "shell"
  | "storage"
  | "tool",
  any
>

/** The plugin in one directory. */
export type Instance = {
  ctx: Context
  offer: Offer
  /** Whether the latest message in this directory was typed to `opencode run`. */
  headless: boolean
  /** Resolves once our rules have taken their place among the user's. */
  settled(): Promise<unknown>
  /** Connects those of our MCP servers that the agent may use. */
  connectServers(agent: string): Promise<void>
}
