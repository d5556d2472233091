import type { Context } from "./context.ts"

export type Prompt = { text: string; files?: { uri: string }[]; agents?: unknown[]; skills?: unknown[] }

/**
 * `opencode run` is one more client of the server, which is not told so. Its prompts are known by their shape: a list
 * of files, even an empty one, and no list of agents. Only the editor bridge sends the same, and that names itself.
 */
export function isFromRun(ctx: Context, prompt: Prompt, metadata: unknown): boolean {
  return ctx.app.name !== "acp" && Boolean(prompt.files) && !prompt.agents && !prompt.skills && !metadata
}

/** Undoes what `run` does to its arguments: it quotes one that holds a space, and appends the text of files. */
export function splitRunText(text: string): { typed: string; attached: string } {
  const end = text.search(/\n\n<file name=".*">\n/)
  const [given, attached] = end < 0 ? [text, ""] : [text.slice(0, end), text.slice(end)]
  const typed = given.replace(/^(\/\S+ )?"((?:\\"|[^"])*)"(?=\n|$)/, (whole, command = "", quoted: string) =>
    quoted.includes(" ") ? command + quoted.replaceAll('\\"', '"') : whole,
  )
  return { typed, attached }
}
