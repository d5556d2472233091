import type { ToolOffer } from "../offer.ts"
import { toolSchema } from "../tool-schema.ts"
import type { Instance } from "./context.ts"
import { permit } from "./permit.ts"
import { progressOf } from "./progress.ts"
import { takeDetour } from "./rare-tools.ts"

export function registerTools(instance: Instance): Promise<unknown> {
  const tools = instance.offer.tools.map((tool) => hostTool(instance, tool))
  return instance.ctx.tool.transform((editor: any) => {
    for (const tool of tools) editor.add(tool)
  })
}

function hostTool(instance: Instance, tool: ToolOffer): object {
  const { ctx } = instance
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
      const progress = progressOf(call)
      try {
        const content = await (takeDetour(call.sessionID, call.id) ?? tool).execute(args, {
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
