import { HISTORY_COMMANDS, loadAgents } from "../prompt/agents.ts"
import type { Hook } from "./hook.ts"

/** Words, and quoted text in which no shell expands anything. */
const PLAIN_WORDS = /^(?:[\p{L}\p{N} _.,:/@=+~^-]|"[^"$`\\!\n]*"|'[^'"\n]*')*$/u
const WRITES_OR_LEAVES_REPOSITORY = /(?:^| )--(?:ou|ext|no-ind|cont)/

/**
 * The hosts' permission patterns match the start of each command, so `git diff > file` and `git log --output=file`
 * would pass them. This reads the whole line.
 */
export const readOnlyShell: Hook = {
  name: "read-only-shell",
  essential: true,
  async beforeTool({ sessionID, tool, input }, app) {
    if (tool !== "bash" || onlyReadsHistory(String(input.command))) return
    const { agent } = await app.host.session(sessionID)
    if (!loadAgents(app.config()).some(({ name, readsHistory }) => name === agent && readsHistory)) return
    return {
      refusal: `${agent} is read-only. Its shell takes one git ${HISTORY_COMMANDS.join(", ")} command, with no pipe, redirection, variable or output file. Put wildcards in quotes.`,
    }
  },
}

function onlyReadsHistory(command: string): boolean {
  const [program, verb = ""] = command.trim().split(" ")
  return (
    program === "git" &&
    HISTORY_COMMANDS.includes(verb) &&
    PLAIN_WORDS.test(command.trim()) &&
    !WRITES_OR_LEAVES_REPOSITORY.test(command.replace(/["']/g, ""))
  )
}
