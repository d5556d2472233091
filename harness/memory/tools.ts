import { messageOf } from "../../src/base/errors.ts"
import { toolPaths } from "../../src/host/tool-paths.ts"
import { toolSchema } from "../../src/host/tool-schema.ts"
import type { Message } from "../driver.ts"
import { type OwnTool, ownTools } from "./own-tools.ts"
import { isWithheld, toolCall } from "./permissions.ts"
import type { WireCall } from "./provider.ts"
import { type LiveTurn, offerOf } from "./state.ts"

type Use = Message["tools"][number]

const definitions = new WeakMap<OwnTool, object>()

export function toolDefinitions(turn: LiveTurn): object[] {
  return toolsOf(turn).map((tool) =>
    definitions.getOrInsertComputed(tool, ({ name, description, input }) => ({
      type: "function",
      function: { name, description, parameters: toolSchema(input) },
    })),
  )
}

/** Shows the call on the assistant's message, and gives its result as the model gets it. */
export async function runTool(turn: LiveTurn, { id: callID, function: wanted }: WireCall, message: Message) {
  const use: Use = { name: wanted.name, args: JSON.parse(wanted.arguments), status: "running", output: "" }
  message.tools.push(use)
  turn.watch({ kind: "tool-started", callID, tool: use.name, input: use.args })
  const ending = await throughHooks(turn, callID, use).then(
    (output) => ({ status: "completed", output }),
    (error) => {
      // As in OpenCode, a rejection ends the turn only if the tool lets it through.
      turn.refused ??= error.rejected
      return { status: "error", output: messageOf(error) }
    },
  )
  Object.assign(use, ending)
  turn.watch({ kind: "tool-ended", callID })
  return { role: "tool", tool_call_id: callID, content: use.output }
}

function toolsOf(turn: LiveTurn): OwnTool[] {
  const all: OwnTool[] = [...ownTools, ...offerOf(turn).tools]
  return all.filter(
    ({ name, permission = name }) =>
      !isWithheld(turn, permission) && !turn.hiddenTools.includes(name) && (turn.onlyTools?.includes(name) ?? true),
  )
}

async function throughHooks(turn: LiveTurn, callID: string, use: Use): Promise<string> {
  const { name, args: input } = use
  const tool = toolsOf(turn).find((each) => each.name === name)
  if (!tool) throw new Error(`${name} is an unavailable tool.`)
  const offer = offerOf(turn)
  const { id: sessionID, directory } = turn.session.info
  const facts = { sessionID, callID, directory, tool: name, input, ...toolPaths(name, input, directory) }
  const { refusal } = await offer.dispatch("beforeTool", facts)
  if (refusal) throw new Error(refusal)
  turn.signal.throwIfAborted()
  const call = toolCall(turn, (title) => Object.assign(use, { title }))
  const output = await tool.execute(input, call, turn)
  return (await offer.dispatch("afterTool", { ...facts, output })).output
}
