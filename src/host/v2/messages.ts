import { headOf } from "../../base/clip.ts"
import type { CommandOffer } from "../offer.ts"
import type { Context, Instance } from "./context.ts"
import { logFailure } from "./log.ts"
import { flushNotices, show } from "./notices.ts"
import { isFromRun, type Prompt, splitRunText } from "./run-client.ts"
import { currentSelection, ownSelection, switchForTurn } from "./selection.ts"
import { inOrder, stateOf, turnOf } from "./state.ts"

/** Our key in a message's metadata, which the host stores, never displays, and hands back with every request. */
export const STAMP = "opencode-ultra"

export type Stamp = {
  version: 1
  fromPlugin?: boolean
  agent?: string
  notes?: string[]
  /** A command that was answered without the model. */
  answered?: boolean
}

type Incoming = {
  id?: string
  isQueued?: boolean
  text: string
  files?: Prompt["files"]
  stamp?: Stamp
  fromRun?: boolean
}

export function registerMessages(instance: Instance): Promise<unknown> {
  const { ctx, offer } = instance
  return Promise.all([
    ctx.session.hook("prompt", (event: any) => onPrompt(instance, event).catch(logFailure("The prompt hook"))),
    ctx.command.transform((commands: any) => {
      for (const command of offer.commands) {
        const { name, description } = command
        commands.add({ name, description, execute: (call: any) => runCommand(instance, command, call) })
      }
    }),
  ])
}

async function runCommand(instance: Instance, command: CommandOffer, call: any): Promise<void> {
  const { ctx } = instance
  const { sessionID, prompt, delivery } = call
  instance.headless = false
  const reply = await command.execute(prompt.text, sessionID)
  if ("show" in reply) return show(ctx, sessionID, reply.show)
  const stamp: Stamp = { version: 1, notes: reply.notes, agent: reply.agent }
  await ctx.session.prompt({ ...prompt, sessionID, delivery, text: reply.send, metadata: { [STAMP]: stamp } })
}

async function onPrompt(instance: Instance, event: any): Promise<void> {
  const { ctx, offer } = instance
  const { sessionID, prompt } = event
  const incoming: Incoming = {
    id: event.messageID,
    isQueued: event.delivery === "queue",
    text: prompt.text,
    files: prompt.files,
    stamp: event.metadata?.[STAMP],
  }

  if (isFromRun(ctx, prompt, event.metadata)) {
    instance.headless = true
    const { typed, attached } = splitRunText(prompt.text)
    Object.assign(incoming, { text: typed, fromRun: true })
    // `run` knows no slash commands, and prints only answers and errors.
    const [, name, rest = ""] = typed.match(/^\/(\S+)\s*(.*)$/s) ?? []
    const reply = await offer.commands.find((command) => command.name === name)?.execute(rest, sessionID)
    if (reply && "show" in reply) {
      turnOf(ctx, sessionID).refusal = reply.show
      event.metadata = { [STAMP]: { version: 1, answered: true } satisfies Stamp }
      return
    }
    if (reply) {
      Object.assign(incoming, { text: reply.send, stamp: { version: 1, notes: reply.notes, agent: reply.agent } })
      prompt.text = reply.send + attached
    }
  }

  const notes = await receive(instance, sessionID, incoming)
  if (notes.length > 0) event.metadata = { ...event.metadata, [STAMP]: { version: 1, notes } satisfies Stamp }
}

/** Runs the `message` hooks, sets up the turn as they ask, and returns their notes. */
export function receive(instance: Instance, sessionID: string, incoming: Incoming): Promise<string[]> {
  const { ctx, offer } = instance
  return inOrder(sessionID, async () => {
    await instance.settled()
    const state = stateOf(sessionID)
    const session = await ctx.session.get({ sessionID })
    const current = await currentSelection(ctx, session)
    const selected = ownSelection(sessionID, current)
    const turn = turnOf(ctx, sessionID)
    turn.hasInput = true
    const fromUser = !session.parentID && !incoming.stamp?.fromPlugin
    if (fromUser) instance.headless = incoming.fromRun ?? false
    if (fromUser && incoming.id && !incoming.isQueued) turn.typed.add(incoming.id)
    state.hasHistory ??= await hasHistory(ctx, sessionID)

    const { agent, model, notes, hiddenTools, onlyTools, refusal } = await offer.dispatch("message", {
      sessionID,
      isRoot: !session.parentID,
      fromUser,
      isFirst: !state.hasHistory,
      isQueued: incoming.isQueued,
      text: incoming.text,
      attachments: incoming.files?.map((file) => ({ type: mediaType(file), url: file.uri })) ?? [],
      selected,
      agent: incoming.stamp?.agent ?? selected.agent,
      model: selected.model,
      notes: incoming.stamp?.notes ?? [],
      hiddenTools: [],
    })
    state.hasHistory = true
    Object.assign(turn, { hiddenTools, onlyTools, refusal })
    await switchForTurn(ctx, sessionID, current, { agent, model: model ?? selected.model })
    await instance.connectServers(agent).catch(logFailure("Connecting MCP servers"))
    // This message makes an undo final, which drops whatever was added before it.
    if (!session.revert) await flushNotices(ctx, sessionID)
    return notes
  })
}

/** A synthetic message passes no hook of the host's, so one that starts a turn is put to ours here. */
export async function send(instance: Instance, sessionID: string, text: string): Promise<void> {
  const { ctx } = instance
  const { turn } = stateOf(sessionID)
  if (turn) turn.hasInput = true
  const notes = turn ? [] : await receive(instance, sessionID, { text, stamp: { version: 1, fromPlugin: true } })
  const description = headOf(text.trim().split("\n", 1)[0] ?? "", 200)
  const whole = [text, ...notes].join("\n\n")
  stateOf(sessionID).turn?.sent.add(whole)
  await ctx.session.synthetic({ sessionID, text: whole, description })
}

async function hasHistory(ctx: Context, sessionID: string): Promise<boolean> {
  const entries: any[] = await ctx.session.context({ sessionID })
  return entries.some(
    ({ type, metadata }) => type === "compaction" || (type === "user" && !metadata?.[STAMP]?.answered),
  )
}

/** The host hands a model images and PDFs as they are, and every other file as text. */
function mediaType({ uri }: { uri: string }): string {
  const type = uri.match(/^data:([^;,]+)/)?.[1] ?? Bun.file(uri.replace(/[?#].*/, "")).type
  return /^(image\/(?!svg)|audio\/|video\/|application\/pdf)/.test(type) ? type : "text/plain"
}
