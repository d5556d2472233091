import type { ToolOffer } from "../offer.ts"
import { throttle } from "../throttle.ts"
import { toolSchema } from "../tool-schema.ts"
import type { Context, Instance } from "./context.ts"
import { logFailure } from "./log.ts"
import { permit } from "./permit.ts"

export function registerTools({ ctx, offer }: Instance): Promise<unknown> {
  const tools = offer.tools.map((tool) => hostTool(ctx, tool))
  return ctx.tool.transform((editor: any) => {
    for (const tool of tools) editor.add(tool)
  })
}

function hostTool(ctx: Context, tool: ToolOffer): object {
  const schema = toolSchema(tool.input)
  return {
    name: tool.name,
    description: tool.description,
    // A Standard Schema that accepts anything: the host would check plain JSON Schema first, in its own words.
    input: {
      "~standard": {
        version: 1,
        vendor: "opencode-ultra",
        validate: (value: unknown) => ({ value }),
        jsonSchema: { input: () => schema },
      },
    },
    // Otherwise the model could reach the tool only from a script.
    options: { codemode: false },
    async execute(args: unknown, call: any) {
      const progress = throttle((title) => void call.progress({ title }).catch(logFailure("Showing progress")))
      try {
        const content = await tool.execute(args, {
          sessionID: call.sessionID,
          agent: call.agent,
          directory: ctx.location.directory,
          signal: call.signal,
          progress: progress.push,
          permit: (request) => permit(ctx, call, request),
        })
        // Our tools bound their own output. Saying so keeps the host from cutting its end off.
        return { content, metadata: { truncated: false } }
      } finally {
        progress.stop()
      }
    },
  }
}
