/** What the plugin asks of OpenCode. Each adapter implements this, and nothing else knows which host is running. */
export interface Host {
  generation: 1 | 2
  /** The folder this instance serves. */
  directory: string
  /** True under `opencode run`: nobody can answer a prompt, and the process ends when the session goes idle. */
  headless: boolean
  version(): Promise<string>
  /** The connected models. Cached, and never carries keys. */
  models(): Promise<ModelInfo[]>
  /** Every agent the host knows, the user's own included. Cached. */
  agents(): Promise<AgentInfo[]>
  /** What a new session gets when the user picks nothing. */
  defaults(): Promise<{ agent: string; model?: string }>
  session(sessionID: string): Promise<SessionInfo>
  /** What a session's own model requests have cost so far, without its children's. */
  spent(sessionID: string): Promise<Usage>
  createChild(child: NewChild): Promise<string>
  /**
   * Puts an idle child in a folder of the project, unless it is there already, and has that folder's instance ready.
   * Its old folder may be gone.
   */
  move(sessionID: string, directory: string): Promise<void>
  /** Sends one message to a child and waits for its turn to end. A failed turn is a value, never a rejection. */
  ask(sessionID: string, question: Question): Promise<Turn>
  /**
   * Adds a message from the plugin, keeping the session's agent, model and variant. An idle session starts a turn;
   * a busy one sees it at its next step. Resolves once the message is accepted.
   */
  send(sessionID: string, text: string): Promise<void>
  /** Tells the user something without a model call, outside the model's context where the host can. Never rejects. */
  show(sessionID: string, text: string, level?: "info" | "warning" | "error"): Promise<void>
  abort(sessionID: string): Promise<void>
  /** Frees the host's instance for a workspace that is about to be emptied, where the host can. */
  release(directory: string): Promise<void>
  /** Writes to the host's log file. Never throws. */
  log(level: "info" | "warn" | "error", message: string): void
}

/** `model` is `provider/model`; the part after the first slash may hold more slashes. */
export type ModelChoice = { model: string; variant?: string }

export type ModelInfo = {
  id: string
  /** The provider's SDK package, which tells how it spells its options. */
  adapter: string
  variants: string[]
  context: number
  /** Kinds of input it takes, such as "text", "image" and "pdf". */
  inputs: string[]
  tools: boolean
  reasoning: boolean
  /** US dollars for a million tokens; both are 0 for an unpriced model. */
  cost: { input: number; output: number; cacheRead?: number }
  /** What the public catalogue says of it. A model that the user has described has none. */
  listing?: { family?: string; released: number; outputs: string[]; deprecated: boolean }
}

/**
 * The last rule that matches wins, and `*` is a wildcard in both fields. Permissions and tools go by OpenCode 1's
 * names (bash, edit, task, external_directory) everywhere outside the adapters.
 */
export type Rule = { permission: string; pattern: string; action: "allow" | "ask" | "deny" }

export type AgentInfo = {
  name: string
  description: string
  mode: "primary" | "subagent" | "all"
  hidden: boolean
  /** The model that the host's own config gives this agent. */
  model?: ModelChoice
  /** All the rules in force: the host's defaults, ours and the user's. */
  rules: Rule[]
}

export type SessionInfo = {
  id: string
  parentID?: string
  directory: string
  /** The agent and model of the current or latest turn. */
  agent?: string
  model?: ModelChoice
  /** The user has taken messages back, and can redo that until any message is added. */
  canRedo?: true
  /** Rules on the session itself, which come after its agent's. */
  rules: Rule[]
}

export type NewChild = {
  parentID: string
  agent: string
  title: string
  rules: Rule[]
  /** The model of its first question, which then costs no switch. */
  model?: ModelChoice
  /** A workspace to work in instead of this instance's folder. */
  directory?: string
}

export type Question = {
  text: string
  agent: string
  model: ModelChoice
  /** Aborting stops the child, and `ask` resolves as interrupted with what the child had written. */
  signal: AbortSignal
  watch(event: ChildEvent): void
}

export type Usage = { tokens: number; cost: number }

export type ChildEvent =
  /** Any sign of life, such as streamed text or reasoning. */
  | { kind: "activity" }
  | { kind: "tool-started"; callID: string; tool: string; input: unknown }
  | { kind: "tool-ended"; callID: string }
  /** A permission prompt is before the user. Where nobody can answer, the turn fails at once and names it instead. */
  | { kind: "asking"; requestID: string; what: string }
  | { kind: "answered"; requestID: string }
  /** One model step ended. Every step is reported once, before `ask` resolves. */
  | { kind: "step"; model: string; usage: Usage }

export type Turn =
  /**
   * `text` is the last assistant message's text. It is empty when the model only reasoned. A host that does not itself
   * continue a message that was cut off says `hitOutputLimit`.
   */
  | { outcome: "succeeded" | "interrupted"; text: string; hitOutputLimit?: true }
  | { outcome: "failed"; text: string; error: { message: string; status?: number; permission?: string } }

/** What a running tool knows of its call. */
export type ToolCall = {
  sessionID: string
  agent: string
  /** The session's folder: a workspace, for an isolated child. */
  directory: string
  signal: AbortSignal
  /** Shows one line on the running call. The adapter throttles it. */
  progress(title: string): void
  /**
   * Goes through the host's permission rules, prompting the user if they say "ask". Rejects when refused. Patterns
   * are commands for bash, absolute paths for read and edit, and `<absolute folder>/*` for external_directory.
   */
  permit(request: { permission: string; patterns: string[]; metadata?: Record<string, unknown> }): Promise<void>
}
