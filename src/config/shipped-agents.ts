import { existsSync, readFileSync } from "node:fs"
import { packagePath } from "../base/paths.ts"

type Action = "allow" | "ask" | "deny"

/** One file of agents/: its front matter, then its prompt. */
export type AgentFile = {
  name: string
  description: string
  prompt: string
  mode?: "primary" | "subagent" | "all"
  tier?: "quick" | "standard" | "advanced"
  /** Starts from the tools that only read, instead of from every tool. */
  readOnly?: boolean
  /** Has a shell that takes only the git commands that read. */
  readsHistory?: boolean
  permission?: Record<string, Action | Record<string, Action>>
}

export function isShippedAgent(name: string): boolean {
  return /^[\w-]+$/.test(name) && existsSync(packagePath("agents", `${name}.md`))
}

export function readShippedAgent(name: string): AgentFile {
  const parts = /^---\r?\n(.*?)\n---\r?\n(.*)$/s.exec(readFileSync(packagePath("agents", `${name}.md`), "utf8"))
  if (!parts?.[1] || !parts[2]) throw new Error(`agents/${name}.md needs front matter and a prompt`)
  return { ...(Bun.YAML.parse(parts[1]) as AgentFile), name, prompt: parts[2] }
}
