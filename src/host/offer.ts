import type { z } from "zod"
import type { Moments } from "./moments.ts"
import type { Host, Rule, ToolCall } from "./port.ts"

/** An adapter builds its Host and calls this once. It is synchronous and calls nothing on the host but `log`. */
export type StartPlugin = (host: Host) => Offer

/** What the plugin gives an adapter to register. */
export type Offer = {
  agents: AgentOffer[]
  /** Applies unless the user set a default agent. */
  defaultAgent?: string
  /** Built-in agents to hide. */
  demotedAgents: string[]
  /** Rules for every agent, the host's and the user's too. They come before the agent's own rules and the user's. */
  defaultRules: Rule[]
  /** Remote MCP servers. One that the user configured under the same name wins. None may delay start-up. */
  mcp: Record<string, { url: string; headers?: Record<string, string> }>
  /**
   * Entries for the model picker that no request ever reaches: a `message` hook replaces them with a real model. An
   * optional one is left out where the host would make it the default.
   */
  virtualModels: { id: string; name: string; optional?: boolean }[]
  tools: ToolOffer[]
  commands: CommandOffer[]
  /** Runs the hooks and gives back the changed moment. Never rejects. */
  dispatch<Name extends keyof Moments>(name: Name, moment: Moments[Name]): Promise<Moments[Name]>
  /** The host is closing this instance. */
  dispose(): Promise<void>
}

/** Has no model: routing picks one for each turn, so that a missing model cannot break the agent. */
export type AgentOffer = {
  name: string
  description: string
  prompt: string
  mode: "primary" | "subagent" | "all"
  /**
   * An "allow" or "ask" here never beats a stricter rule in the user's config, and a "deny" is never undone by the
   * user's catch-all "allow". The user's rules for this very agent come last.
   */
  rules: Rule[]
}

export type ToolOffer = {
  name: string
  description: string
  input: z.ZodObject
  /**
   * Marks a rarely used tool. An adapter may leave it out of a session's requests until this says yes to the text of the
   * user's messages, notes included, provided that a call to it works all the same.
   */
  wanted?(said: string, sessionID: string): boolean
  /** Validates the arguments itself. Rejects with a message meant for the model. */
  execute(args: unknown, call: ToolCall): Promise<string>
}

export type CommandOffer = {
  name: string
  description: string
  /** `text` is what followed the name, exactly as typed. Never rejects. */
  execute(text: string, sessionID: string): Promise<CommandReply>
}

export type CommandReply =
  /** Shown to the user with no model call. */
  | { show: string }
  /** Sent as if the user had typed it, with `notes` added for the model. */
  | { send: string; notes?: string[]; agent?: string }
