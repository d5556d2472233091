import { existsSync, readFileSync } from "node:fs"
import { packagePath } from "../base/paths.ts"

type Limits = { readOnly?: boolean; permission?: Record<string, unknown> }

export function isShippedAgent(name: string): boolean {
  return /^[\w-]+$/.test(name) && existsSync(packagePath("agents", `${name}.md`))
}

/** What a shipped agent's front matter says it may do. */
export function shippedLimits(name: string): Limits {
  const [, frontMatter = ""] = readFileSync(packagePath("agents", `${name}.md`), "utf8").split(/^---\r?$/m)
  return Bun.YAML.parse(frontMatter) as Limits
}
