import type { z } from "zod"
import type { App } from "../app.ts"
import { boundText } from "../base/overflow.ts"
import type { Config } from "../config/schema.ts"
import type { ToolOffer } from "../host/offer.ts"
import type { ToolCall } from "../host/port.ts"
import { matches } from "../host/rules.ts"
import { readArguments } from "./arguments.ts"

/** The last resort. Tools with several results share a smaller limit among them. */
const MAX_OUTPUT = 200_000

export type Tool<Input extends z.ZodObject = z.ZodObject> = {
  name: string
  description: string
  input: Input
  /** Children see only tools marked for them, which keeps their requests small. */
  forChildren?: boolean
  /** It asks for the permission of its name, once it knows for what. */
  asksItself?: boolean
  /** The tool is left out when this says no. */
  when?(config: Config): boolean
  /** For a rarely used tool: whether a session in which the user said this should be told of it. */
  wanted?(said: string, app: App, sessionID: string): boolean
  /** Throw an error whose message tells the model what to do next. */
  run(args: z.output<Input>, call: ToolCall, app: App): Promise<string>
}

export function defineTool<Input extends z.ZodObject>(tool: Tool<Input>): Tool<Input> {
  return tool
}

export function offerTool(tool: Tool, app: App): ToolOffer {
  const { wanted } = tool
  return {
    name: tool.name,
    description: tool.description,
    input: tool.input,
    wanted: wanted && ((said, sessionID) => wanted(said, app, sessionID)),
    async execute(args, call) {
      if (app.config().disabled_tools.includes(tool.name))
        throw new Error(`${tool.name} is switched off in the config.`)
      const read = readArguments(tool.input, args)
      if (!tool.asksItself) await askIfNamed(tool.name, call, app)
      return boundText(await tool.run(read, call, app), MAX_OUTPUT)
    },
  }
}

/** The hosts never ask before a plugin's tool. A rule for everything is met by what the tool reads, edits and runs. */
async function askIfNamed(name: string, call: ToolCall, { host }: App): Promise<void> {
  const { rules = [] } = (await host.agents()).find((agent) => agent.name === call.agent) ?? {}
  const rule = rules.findLast(({ permission }) => matches(permission, name))
  if (rule?.action === "ask" && rule.permission !== "*") await call.permit({ permission: name, patterns: ["*"] })
}
