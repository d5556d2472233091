import { z } from "zod"
import type { App } from "../app.ts"
import type { WriteGuard } from "../context/apply-rewrite.ts"
import { ownEdits } from "../hooks/own-edits.ts"
import { taskLimits } from "../hooks/task-limits.ts"
import { workspaceBounds } from "../hooks/workspace-bounds.ts"
import type { ToolCall } from "../host/port.ts"
import { argumentNotes } from "./arguments.ts"
import { defineTool } from "./tool.ts"

export const astSearch = defineTool({
  name: "ast_search",
  description:
    "Search or rewrite code by syntax (ast-grep). The pattern is one complete piece of code, not a regex: " +
    "$A matches one node, $$$A any number, as in `foo($A, $$$REST)`. Respects .gitignore.",
  input: z.object({
    pattern: z.string().trim().min(1).max(10_000),
    lang: z.string().optional().describe("js, ts, tsx, html, css, python, go, rust, java. Default: by extension"),
    path: z.string().optional().describe("File or folder"),
    globs: z.array(z.string()).optional().describe('Such as "src/**", "!*.test.ts"'),
    rewrite: z
      .string()
      .optional()
      .describe("Replacement, using the captures. Previews a diff")
      .register(argumentNotes, { emptyCounts: true }),
    apply: z.boolean().optional().describe("Write the rewrite"),
  }),
  forChildren: true,
  async run({ rewrite, apply, ...query }, call, app) {
    const limit = app.config().token_truncation.maxChars
    if (apply && rewrite === undefined) throw new Error("apply needs a rewrite. An empty one deletes the matches.")
    // Some models fill every optional argument, so an empty rewrite alone is a plain search.
    if (rewrite || apply) {
      const { rewriteMatches } = await import("../context/apply-rewrite.ts")
      return rewriteMatches({ ...query, rewrite: rewrite ?? "", apply }, call, limit, guardAsEdit(call, app))
    }
    const { listMatches } = await import("../context/search-report.ts")
    return listMatches(query, call, limit)
  },
})

/** The files are known only after the search, too late for the hooks that keep a child to its own files. */
function guardAsEdit({ sessionID, directory }: ToolCall, app: App): WriteGuard {
  const edit = { sessionID, directory, callID: "", tool: "edit", input: {}, reads: [] }
  return {
    async before(writes) {
      const use = { ...edit, writes }
      const verdict = (await workspaceBounds.beforeTool?.(use, app)) ?? (await taskLimits.beforeTool?.(use, app))
      if (verdict?.refusal) throw new Error(`${verdict.refusal} Nothing was written.`)
      await ownEdits.beforeTool?.(use, app)
    },
    async after(path) {
      for (const hook of [taskLimits, ownEdits]) await hook.afterTool?.({ ...edit, writes: [path], output: "" }, app)
    },
  }
}
