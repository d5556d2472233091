import { relative } from "node:path"
import type { Hooks, ToolContext } from "@opencode-ai/plugin"
import { meaning } from "../errors.ts"
import type { Moments } from "../moments.ts"
import type { ToolOffer } from "../offer.ts"
import type { ToolCall } from "../port.ts"
import { LAUNCHER } from "../shell-wrapper.ts"
import { toolPaths } from "../tool-paths.ts"
import { toolSchema } from "../tool-schema.ts"
import { type Instance, logFailure } from "./api.ts"
import { progressLine } from "./progress.ts"
import { noteCall } from "./sent-tools.ts"

const HOST_OUTPUT_LIMIT = 51_200
const MAX_READ_BACK = 16 * 1024 * 1024
/** By a rule, by the user or `opencode run`, and by the user with a message. */
const REFUSALS = ["PermissionDeniedError", "PermissionRejectedError", "PermissionCorrectedError"]

export function toolHooks(instance: Instance): Hooks {
  const { host, offer } = instance
  const schemas = new Map<string, unknown>()
  const use = ({ sessionID, callID, tool }: any, input: any = {}): Omit<Moments["beforeTool"], "refusal"> => {
    const { directory } = host
    return { sessionID, callID, tool, directory, input, ...toolPaths(tool, input, directory) }
  }

  return {
    tool: Object.fromEntries(
      offer.tools.map((tool) => [
        tool.name,
        { description: tool.description, args: {}, execute: (args, context) => execute(instance, tool, args, context) },
      ]),
    ),

    // The host's own conversion of `args` is wordier, and runs at start-up.
    async "tool.definition"({ toolID }, definition: any) {
      const tool = offer.tools.find(({ name }) => name === toolID)
      if (!tool) return
      if (!schemas.has(toolID)) schemas.set(toolID, toolSchema(tool.input))
      definition.jsonSchema = schemas.get(toolID)
    },

    async "tool.execute.before"(call, { args }) {
      const { refusal } = await offer.dispatch("beforeTool", use(call, args))
      if (refusal) throw new Error(refusal)
    },

    async "shell.env"({ sessionID = "" }, { env }) {
      const shell = await offer.dispatch("shell", { sessionID, directory: host.directory, env: {} })
      Object.assign(env, shell.env, shell.launcher && { [LAUNCHER]: shell.launcher })
    },

    async "tool.execute.after"(call, result: any) {
      if (!result) return
      const isMcp = Array.isArray(result.content)
      const given = isMcp ? mcpText(result.content) : (result.output ?? "")
      const whole = (await readBack(result).catch(logFailure(host, "read a tool's whole output"))) ?? given
      const { output } = await offer.dispatch("afterTool", { ...use(call, call.args), output: whole })
      // The host does not cut again, so its own cut stays when no hook made one.
      if (output === given || (output === whole && whole.length > HOST_OUTPUT_LIMIT)) return
      if (!isMcp) result.output = output
      else
        result.content = [{ type: "text", text: output }, ...result.content.filter(({ type }: any) => type !== "text")]
    },
  }
}

async function execute(instance: Instance, tool: ToolOffer, args: object, context: ToolContext): Promise<any> {
  const { sessionID, agent, directory, abort: signal } = context
  noteCall(sessionID, tool)
  const line = progressLine(instance, context as any, args)
  const permit: ToolCall["permit"] = ({ permission, patterns: given, metadata = {} }) => {
    // The host's rules for files are relative to the checkout.
    const isFile = permission === "read" || permission === "edit"
    const patterns = isFile ? given.map((path) => relative(context.worktree, path)) : given
    const answer = context.ask({ permission, patterns, always: patterns, metadata }).catch((error) => {
      throw REFUSALS.includes(error?._tag) ? meaning("REFUSED", error) : error
    })
    return permission === "bash" ? line.showCommand(String(metadata.command ?? given.join("\n")), answer) : answer
  }
  try {
    const output = await tool.execute(args, { sessionID, agent, directory, signal, progress: line.push, permit })
    return { title: line.latest(), output }
  } finally {
    await line.close()
  }
}

function mcpText(content: any[]): string {
  return content.flatMap((item) => (item.type === "text" ? item.text : [])).join("\n\n")
}

/** The host cuts a long output before the hook runs, and saves the whole to a file. */
async function readBack({ metadata, output }: any): Promise<string | undefined> {
  if (!metadata?.truncated || !metadata.outputPath) return undefined
  const file = Bun.file(metadata.outputPath)
  // The shell's remarks, such as a timeout, are not in the file.
  const remarks = output.match(/\n*<(shell|bash)_metadata>[\s\S]*$/)?.[0] ?? ""
  if (file.size <= MAX_READ_BACK) return (await file.text()) + remarks
  const ends = [file.slice(0, MAX_READ_BACK / 2), file.slice(file.size - MAX_READ_BACK / 2)]
  const [head, tail] = await Promise.all(ends.map((end) => end.text()))
  return `${head}\n[The middle is only in ${metadata.outputPath}]\n${tail}${remarks}`
}
