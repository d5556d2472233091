import { z } from "zod"
import { readFiles } from "../context/read-files.ts"
import { defineTool } from "./tool.ts"

export const batchRead = defineTool({
  name: "batch_read",
  description: 'Read several text files at once, with line numbers. A path may end in a line range: "a.ts:10-40".',
  input: z.object({ paths: z.array(z.string().min(1)).min(1).max(20) }),
  forChildren: true,
  run: ({ paths }, call, app) => readFiles(paths, call, app.config().token_truncation.maxChars),
})
