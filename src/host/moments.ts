import type { ModelChoice } from "./port.ts"

/**
 * The moments at which an adapter hands over to the hooks. Readonly fields are facts. The others start empty or as
 * the host had them, and the adapter applies whatever they hold afterwards.
 */
export type Moments = {
  /** A message is about to be stored. Changes to agent, model and tools last this turn only, in the TUI too. */
  message: {
    readonly sessionID: string
    readonly isRoot: boolean
    /** False for what `Host.ask`, `Host.send`, an idle continuation or the host itself wrote. */
    readonly fromUser: boolean
    readonly isFirst: boolean
    /** The user chose to have it wait for the end of the turn. */
    readonly isQueued?: boolean
    /** What was typed, without the text of attached files. */
    readonly text: string
    readonly attachments: Attachment[]
    /** The session's own choice, before any hook changed it. */
    readonly selected: { agent: string; model?: ModelChoice }
    agent: string
    model?: ModelChoice
    /** Text for the model, added to this message. */
    notes: string[]
    hiddenTools: string[]
    /** When set, every other tool is hidden. */
    onlyTools?: string[]
    /** Ends the turn with this error before any model request; `opencode run` exits with a failure. */
    refusal?: string
  }

  /** The system text of an agent's request, never of a title or compaction request. It stays one message. */
  system: {
    readonly sessionID: string
    readonly agent: string
    readonly model: string
    /** The host's whole system text, the agent's prompt included. */
    text: string
    /** Gathered by the injectors; the renderer moves them into `text`, and the adapter ignores them. */
    sections: Section[]
  }

  /** Before each of an agent's model requests. A hook may hold the request back by taking its time. */
  request: {
    readonly sessionID: string
    readonly agent: string
    readonly model: ModelChoice
    /** Whether the user has by now written a message that this request does not hold. */
    readonly isBehind?: () => boolean
    temperature?: number
    /** The most tokens that the answer may have. */
    maxTokens?: number
    /** Merged into the provider's options. */
    options: Record<string, unknown>
    /** Fails the turn with this error instead of sending the request. */
    refusal?: string
  }

  beforeTool: ToolUse & {
    /** Refuses the call, and tells the model this. */
    refusal?: string
  }

  /** The host is about to start a shell command. */
  shell: {
    /** Empty where the host does not say whose command it is, which OpenCode 2 never does. */
    readonly sessionID: string
    /** The instance's folder, wherever the command itself runs. */
    readonly directory: string
    /** Laid over the command's environment, `PATH` included. Undefined unsets a variable. */
    env: Record<string, string | undefined>
    /** A script for `sh` that is given the shell and its arguments to run. Only in a workspace, and not on Windows. */
    launcher?: string
  }

  /** A tool succeeded. */
  afterTool: ToolUse & {
    /** The whole output: where the host has cut it already, the adapter reads it back. */
    output: string
  }

  /**
   * A root session's turn is ending normally: not aborted, not failed, no tool call pending. The host waits for the
   * hooks, under `opencode run` too.
   */
  idle: {
    readonly sessionID: string
    readonly agent: string
    /** The turn's last text. */
    readonly answer: string
    /** Whether the user has by now written a message that this does not answer. */
    readonly isBehind?: () => boolean
    /** Carries the turn on with this message, on the same agent, model and variant. */
    continuation?: string
  }

  compacting: {
    readonly sessionID: string
    /** Added to the summariser's instructions. */
    instructions: string[]
  }

  /** A summary replaced the history. */
  compacted: {
    readonly sessionID: string
    /** Text that the next request and later ones carry, whatever the summary says. */
    notes: string[]
  }

  /** An agent's model request failed, before the host retries or gives up. Never an abort. A hook may wait here. */
  failure: {
    readonly sessionID: string
    readonly agent: string
    readonly model: ModelChoice
    readonly failure: RequestFailure
    /** Aborts when the user stops the turn. */
    readonly signal: AbortSignal
    /** Left unset, the host does what it would have done. */
    recovery?: Recovery
  }

  /** A model request got its response. Hooks must not delay it. */
  exchange: {
    readonly sessionID: string
    readonly parentID?: string
    readonly agent: string
    readonly model: string
    readonly purpose: "agent" | "title" | "compaction" | "other"
    readonly startedAt: number
    /** Carries credentials. The body is read only on demand. */
    readonly request: { url: string; method: string; headers: Headers; body(): Promise<string> }
    response: Response
  }

  /** A model request was stopped, or failed with this `error`, before any response. */
  unanswered: Omit<Moments["exchange"], "response"> & { readonly error?: string }

  /** The user stopped a session's turn. */
  aborted: { readonly sessionID: string }

  /** The user took messages back, so the model no longer sees them. It may be reported more than once. */
  undone: {
    readonly sessionID: string
    /** The earliest of them, and a way to ask the host when that was sent. */
    readonly messageID: string
    readonly sentAt: () => Promise<number>
    /** Shown in the terminal and stored nowhere, so that the user can still redo. */
    toast?: string
  }
}

/** `type` is a media type. */
export type Attachment = { type: string; url: string }

export type Section = { title: string; body: string }

type ToolUse = {
  readonly sessionID: string
  readonly callID: string
  readonly directory: string
  /** By OpenCode 1's name: bash, task, read, write, edit, apply_patch, todowrite. */
  readonly tool: string
  readonly input: Record<string, unknown>
  /** The absolute paths that one of the host's own file tools reads or changes. */
  readonly reads: string[]
  readonly writes: string[]
}

export type RequestFailure = {
  /** Absent when no response arrived, or when its stream broke. */
  status?: number
  /** Response headers, with lower-case names. */
  headers: Record<string, string>
  body: string
  message: string
}

export type Recovery =
  /** Carries on at once in the same turn on this model, which may be the same one, replaying no tool call. */
  | { action: "continue"; model: ModelChoice }
  /** Fails the turn with this message and no further retry. */
  | { action: "stop"; message: string }
