import { existsSync } from "node:fs"
import { join } from "node:path"
import { isPrivateFile } from "../config/file-paths.ts"
import { taskOfSession } from "../engine/live.ts"
import type { Rule } from "../host/port.ts"
import { HISTORY_COMMANDS, shippedAgents } from "../prompt/agents.ts"
import type { Hook } from "./hook.ts"

/** Words, and quoted text in which no shell expands anything. */
const PLAIN_WORDS = /^(?:[\p{L}\p{N} _.,:/@=+~^-]|"[^"$`\\!\n]*"|'[^'"\n]*')*$/u
const WORD = /(?:[^ "']|"[^"]*"|'[^']*')+/g
const WRITES_OR_LEAVES_REPOSITORY = /^--(?:ou|ext|no-ind|conte)/
/** Given one such path, `git diff` prints any file on the machine, and `git blame -S` quotes it in its errors. */
const OUTSIDE_PATH = /^(?:-[A-Z]|--[\w-]+=)?(?:[/\\~]|[a-z]:[/\\]|(?:.*[/\\])?\.\.(?:[/\\]|$))/i

/**
 * The hosts' permission patterns match the start of each command, so `git diff > file` and `git log --output=file`
 * would pass them. This reads the whole line.
 */
export const readOnlyShell: Hook = {
  name: "read-only-shell",
  essential: true,
  async beforeTool({ sessionID, directory, tool, input }, { host }) {
    if (tool !== "bash" || onlyReadsHistory(String(input.command).trim(), directory)) return
    if (taskOfSession(sessionID)?.state.task.isReview) return
    const { agent } = await host.session(sessionID)
    if (!shippedAgents().some(({ name, readsHistory }) => name === agent && readsHistory)) return
    // The host's rules, not the config: that can change, while the host keeps the agent as it was at start-up.
    const registered = (await host.agents()).find(({ name }) => name === agent)
    if (registered && hasWiderShell(registered.rules)) return
    return {
      refusal: `${agent} is read-only. Its shell takes one git ${HISTORY_COMMANDS.join(", ")} command, with no cd, -C, pipe, redirection, variable or output file. Put wildcards in quotes, and give relative paths that do not go up; ranges such as a..b are fine. Private files are off limits.`,
    }
  },
}

function onlyReadsHistory(command: string, directory: string): boolean {
  if (!startsAsHistory(command) || !PLAIN_WORDS.test(command)) return false
  const words = (command.match(WORD) ?? []).map((word) => word.replace(/["']/g, ""))
  // A bare word such as "password" is more often a search than a file.
  const isPrivate = (name: string): boolean =>
    isPrivateFile(name) && (name.includes(".") || existsSync(join(directory, name)))
  return !words.some(
    (word) =>
      WRITES_OR_LEAVES_REPOSITORY.test(word) || OUTSIDE_PATH.test(word) || isPrivate(word.replace(/^-\w|.*[=:]/, "")),
  )
}

function startsAsHistory(command: string): boolean {
  const [program, verb = ""] = command.split(" ")
  return program === "git" && HISTORY_COMMANDS.includes(verb)
}

/** Whether the user gave the agent other commands, or put an agent of their own in its place. */
function hasWiderShell(rules: Rule[]): boolean {
  const start = rules.findLastIndex(({ permission, pattern }) => /^\*+$/.test(permission) && pattern === "*")
  if (rules[start]?.action !== "deny") return true
  return rules
    .slice(start)
    .some(({ permission, pattern, action }) => permission === "bash" && action !== "deny" && !startsAsHistory(pattern))
}
