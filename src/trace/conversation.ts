/** The one form that every provider's wire format is read into. */
export type Conversation = Prompt &
  Reply & {
    format: FormatName
    /** The body of a response that holds no reply and no error in that format, such as a proxy's page. */
    unread?: string
  }

export type FormatName = "openai-chat" | "openai-responses" | "anthropic" | "google"

export type Prompt = {
  tools: ToolDefinition[]
  messages: Message[]
  /** Everything else in the request, such as temperature and reasoning effort. */
  settings: Record<string, unknown>
}

export type Reply = {
  reply: Part[]
  usage?: TokenUsage
  /** Why the model stopped, in the provider's words. Absent when the response ended early. */
  finish?: string
  error?: string
}

type ToolDefinition = { name: string; description: string; schema: unknown }

export type Message = { role: "system" | "user" | "assistant" | "tool"; parts: Part[] }

export type Part =
  | { kind: "text" | "reasoning"; text: string }
  /** `text` holds the arguments, which a broken stream leaves as incomplete JSON. */
  | { kind: "tool-call"; id: string; name: string; text: string }
  | { kind: "tool-result"; id: string; text: string; failed?: boolean }
  /** An attachment, or a block that only one provider has. `text` is its JSON, with long data cut. */
  | { kind: "other"; name: string; text: string }

/** `input` includes the cached tokens and `output` the reasoning tokens, whichever way the provider counts. */
export type TokenUsage = { input: number; output: number; cacheRead: number; cacheWrite: number; reasoning: number }
