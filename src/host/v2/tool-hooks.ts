import type { Moments } from "../moments.ts"
import { LAUNCHER, wrapperFor } from "../shell-wrapper.ts"
import { toolPaths } from "../tool-paths.ts"
import type { Context, Instance } from "./context.ts"
import { logFailure } from "./log.ts"
import { portName, textOf } from "./names.ts"
import { flushBeforeTool } from "./notices.ts"
import { stateOf } from "./state.ts"

/** How the shell tool ends an output that it has cut. */
const CUT_NOTE = /\n\n\[showing lines \d+-\d+ of \d+; full output saved to (.+)\]$/
const MAX_READ_BACK = 64 * 1024 * 1024

export function registerToolHooks(instance: Instance): Promise<unknown> {
  const { ctx, offer } = instance
  return Promise.all([
    ctx.tool.hook("execute.before", async (event: any) => {
      const { refusal } = await offer.dispatch("beforeTool", toolUse(ctx, event))
      if (refusal !== undefined) throw new Error(refusal)
      stateOf(event.sessionID).turn?.runningTools.add(event.id)
      await flushBeforeTool(ctx, event.sessionID)
    }),
    ctx.shell.hook("create.before", async (event: { shell: string; env: object }) => {
      const { directory } = ctx.location
      const { env, launcher } = await offer.dispatch("shell", { sessionID: "", directory, env: {} })
      Object.assign(event.env, env, launcher && { [LAUNCHER]: launcher })
      if (launcher) event.shell = await wrapperFor(event.shell)
    }),
    ctx.tool.hook("execute.after", async (event: any) => {
      if (event.status === "completed") await afterTool(instance, event).catch(logFailure("The after-tool hook"))
      stateOf(event.sessionID).turn?.runningTools.delete(event.id)
    }),
  ])
}

function toolUse(ctx: Context, { sessionID, id, tool: name, input: given }: any): Moments["beforeTool"] {
  const { directory } = ctx.location
  const tool = portName(name)
  const input = typeof given === "object" && given !== null ? given : {}
  return { sessionID, callID: id, directory, tool, input, ...toolPaths(tool, input, directory) }
}

async function afterTool({ ctx, offer }: Instance, event: any): Promise<void> {
  const { content, metadata } = event.result
  const whole = event.tool === "shell" && metadata?.truncated ? await wholeShellOutput(content) : textOf(content)
  const { output } = await offer.dispatch("afterTool", { ...toolUse(ctx, event), output: whole })
  if (output === whole) return
  const files = content.filter((part: any) => part.type !== "text")
  event.result = { ...event.result, content: [{ type: "text", text: output }, ...files] }
}

async function wholeShellOutput([first, ...rest]: any[]): Promise<string> {
  const path = first.text.match(CUT_NOTE)?.[1]
  const saved = path && Bun.file(path)
  const text = saved && saved.size <= MAX_READ_BACK ? await saved.text() : first.text
  return textOf([{ type: "text", text }, ...rest])
}
