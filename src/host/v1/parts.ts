import type { ModelChoice } from "../port.ts"
import type { Api } from "./api.ts"

/** The host does not say who wrote a message, so ours carry this in their first part. */
export type Origin =
  /** Starts a turn on the session's own agent and model. */
  | { kind: "sent" }
  /** Carries the current turn on. */
  | { kind: "continuation" }
  /** Has no text. It makes the host take another step, on this model. */
  | { kind: "switch"; model: ModelChoice }
  /** Asks for a summary on this model. */
  | { kind: "compaction"; model: ModelChoice }
  /** Text for the user alone. */
  | { kind: "notice" }
  /** A slash command's prompt. */
  | { kind: "command"; agent?: string }
  /** A slash command's own answer, on its way to becoming a notice. */
  | { kind: "output" }

/** `synthetic` hides a part from the TUI, `ignored` from the model. `opencode run` prints one that has ended. */
export type TextPart = { type: "text"; text: string; synthetic?: boolean; ignored?: boolean; [key: string]: unknown }

let counter = 0

export function tagged(origin: Origin, part: TextPart): TextPart {
  return { ...part, metadata: { opencodeUltra: origin } }
}

export function originOf(parts: any[]): Origin | undefined {
  return parts[0]?.metadata?.opencodeUltra
}

export function forModel(text: string): TextPart {
  return { type: "text", text, synthetic: true }
}

export function forUser(text: string): TextPart {
  return { type: "text", text, ignored: true, time: { start: Date.now(), end: Date.now() } }
}

/** Parts are ordered by id: the time, then a counter, which here starts above any the host reaches in a millisecond. */
export function placed<Part extends object>(part: Part, sessionID: string, messageID: string): Part {
  const order = BigInt.asUintN(48, BigInt(Date.now()) * 0x1000n + BigInt(0x800 + (counter++ % 0x800)))
  const id = `prt_${order.toString(16).padStart(12, "0")}${crypto.randomUUID().replaceAll("-", "").slice(0, 14)}`
  return { ...part, id, sessionID, messageID }
}

/** Adds the part to its message, or replaces it. */
export function savePart(api: Api, part: any): Promise<void> {
  return api("PATCH", `/session/${part.sessionID}/message/${part.messageID}/part/${part.id}`, part)
}

export function textOf(parts: any[]): string {
  return parts.flatMap((part) => (part.type === "text" && !part.synthetic && !part.ignored ? part.text : [])).join("\n")
}
