import { dirname, join, resolve } from "node:path"
import { z } from "zod"
import { isInside } from "../../src/base/paths.ts"
import { simpleCommands } from "../../src/base/shell-syntax.ts"
import type { ToolCall } from "../../src/host/port.ts"
import { topOf } from "./permissions.ts"
import { agentOf, type LiveTurn, newSession, offerOf } from "./state.ts"
import { ask } from "./turns.ts"

export type OwnTool = {
  name: string
  description: string
  input: z.ZodObject
  /** Where it differs from the name. */
  permission?: string
  execute(args: any, call: ToolCall, turn: LiveTurn): Promise<string>
}

const filePath = z.string()

export const ownTools: OwnTool[] = [
  {
    name: "read",
    description: "Read a file",
    input: z.object({ filePath }),
    execute: async (args, call) => (await permittedFile(call, "read", args.filePath)).text(),
  },
  {
    name: "write",
    description: "Write a file",
    input: z.object({ filePath, content: z.string() }),
    permission: "edit",
    async execute(args, call) {
      await (await permittedFile(call, "edit", args.filePath)).write(args.content)
      return "Written."
    },
  },
  {
    name: "edit",
    description: "Replace text in a file",
    input: z.object({ filePath, oldString: z.string(), newString: z.string() }),
    async execute(args, call) {
      const file = await permittedFile(call, "edit", args.filePath)
      const text = await file.text()
      if (!text.includes(args.oldString)) throw new Error("The file does not hold oldString.")
      await file.write(text.replace(args.oldString, () => args.newString))
      return "Edited."
    },
  },
  {
    name: "bash",
    description: "Run a command",
    input: z.object({ command: z.string(), workdir: z.string().optional() }),
    async execute({ command, workdir = "." }, { sessionID, directory, signal, permit }, turn) {
      await permit({ permission: "bash", patterns: simpleCommands(command) })
      const { env, launcher = 'exec "$@"' } = await offerOf(turn).dispatch("shell", { sessionID, directory, env: {} })
      const cwd = resolve(directory, workdir)
      const options = { cwd, env: { ...process.env, PWD: cwd, ...env }, signal }
      const shell = Bun.spawn(["sh", "-c", launcher, "sh", "sh", "-c", `exec 2>&1\n${command}`], options)
      const output = shell.stdout.text()
      await shell.exited
      signal.throwIfAborted()
      return output
    },
  },
  {
    name: "todowrite",
    description: "Replace the todo list",
    input: z.object({ todos: z.array(z.unknown()) }),
    execute: async ({ todos }) => JSON.stringify(todos),
  },
  {
    name: "task",
    description: "Delegate to an agent",
    input: z.object({ subagent_type: z.string(), prompt: z.string() }),
    async execute({ subagent_type: agent, prompt: text }, { sessionID: parentID, directory, signal, permit }, turn) {
      await permit({ permission: "task", patterns: [agent] })
      const model = agentOf({ ...turn, agent }).model ?? turn.model
      const child = newSession(turn.world, { parentID, directory, rules: [] }, true)
      return (await ask(turn.world, child, { text, agent, model, signal, watch() {} })).text
    },
  },
]

async function permittedFile({ directory, permit }: ToolCall, permission: string, given: string): Promise<Bun.BunFile> {
  const path = resolve(directory, given)
  if (!isInside(topOf(directory), path)) {
    await permit({ permission: "external_directory", patterns: [join(dirname(path), "*")] })
  }
  await permit({ permission, patterns: [path] })
  return Bun.file(path)
}
