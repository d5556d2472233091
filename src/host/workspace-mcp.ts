import { statSync } from "node:fs"
import { isAbsolute, join, relative } from "node:path"
import { isInside } from "../base/paths.ts"
import { findProject, workspaceHolding } from "../base/project.ts"

/** An MCP server in either host's config. Only a local one has a command. */
export type McpServer = { type?: string; command?: string[]; cwd?: string; environment?: Record<string, string> }

/**
 * A workspace's instance starts each local server again. One that was given a folder of the checkout gets the
 * workspace's instead, or it would write the user's files. Its program and its other files stay where they are.
 */
export function pointAtWorkspace(server: McpServer, directory: string): void {
  const workspace = workspaceHolding(directory)
  const { checkout } = findProject(directory)
  if (!workspace || !checkout || !server.command) return
  const moved = (value: string): string =>
    value.replace(/^(-[\w-]+=)?(.*)$/s, (_, option = "", path: string) => {
      const own = isAbsolute(path) && isInside(checkout, path) && join(workspace, relative(checkout, path))
      return own && statSync(own, { throwIfNoEntry: false })?.isDirectory() ? option + own : value
    })
  server.command = server.command.map(moved)
  if (server.cwd) server.cwd = moved(server.cwd)
  if (server.environment)
    server.environment = Object.fromEntries(
      Object.entries(server.environment).map(([key, value]) => [key, moved(value)]),
    )
}
