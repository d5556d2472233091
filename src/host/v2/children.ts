import { messageOf } from "../../base/errors.ts"
import type { NewChild, Question, Turn } from "../port.ts"
import { type ChildWatcher, watchChild } from "./child-events.ts"
import type { Context, Instance } from "./context.ts"
import { logFailure } from "./log.ts"
import { STAMP, type Stamp } from "./messages.ts"
import { hostModel, hostRule, portModel, textOf } from "./names.ts"
import { applySelection } from "./selection.ts"
import { askedChildren, inOrder, stateOf } from "./state.ts"
import { openInstance } from "./workspaces.ts"

/** A turn that was stopped before it began has no closing event to wait for. */
const MAX_EVENT_LAG_MS = 1000

export async function createChild(ctx: Context, child: NewChild): Promise<string> {
  const { parentID, agent, title, directory = ctx.location.directory } = child
  const model = child.model && hostModel(child.model)
  const session = await ctx.session.create({ parentID, agent, title, model, permissions: child.rules.map(hostRule) })
  const sessionID: string = session.id
  Object.assign(stateOf(sessionID), { hasHistory: false, summaryNotes: Promise.resolve([]) })
  // A child is always created where its parent is.
  if (directory !== session.location.directory) await move(ctx, sessionID, directory)
  return sessionID
}

export async function move(ctx: Context, sessionID: string, directory: string): Promise<void> {
  await openInstance(ctx, directory)
  if ((await ctx.session.get({ sessionID })).location.directory === directory) return
  await ctx.session.move({ sessionID, directory })
  await ctx.session.wait({ sessionID })
}

export async function ask({ ctx, headless }: Instance, sessionID: string, question: Question): Promise<Turn> {
  const { text, agent, model, signal } = question
  if (signal.aborted) return { outcome: "interrupted", text: "" }
  const stop = (): void => void ctx.session.interrupt({ sessionID }).catch(logFailure("Stopping a child"))
  signal.addEventListener("abort", stop)
  try {
    const session = await inOrder<any>(sessionID, () => ctx.session.get({ sessionID }))
    // `opencode run` answers for children too: yes under --auto, and otherwise no, with a word to carry on.
    const watcher = watchChild(session, question, headless ? stop : undefined)
    askedChildren.set(sessionID, watcher)
    const current = { agent: session.agent, model: session.model && portModel(session.model) }
    await applySelection(ctx, sessionID, current, { agent, model })

    const stamp: Stamp = { version: 1, fromPlugin: true }
    const message = await ctx.session.prompt({ sessionID, text, metadata: { [STAMP]: stamp } })
    if (signal.aborted) stop()
    await ctx.session.wait({ sessionID })
    await Promise.race([watcher.drained, Bun.sleep(MAX_EVENT_LAG_MS)])
    watcher.reportUsage(await ctx.session.get({ sessionID }), stateOf(sessionID).latest?.model?.model)

    // By time, because a summary may have replaced the message itself.
    const history: any[] = await ctx.session.context({ sessionID })
    const entries = history.filter(({ time }) => time.created >= message.time.created)
    return turnFrom(entries, signal.aborted, watcher)
  } catch (error) {
    return { outcome: "failed", text: "", error: { message: messageOf(error) } }
  } finally {
    signal.removeEventListener("abort", stop)
    askedChildren.delete(sessionID)
  }
}

function turnFrom(entries: any[], aborted: boolean, { refused: permission, stoppedOn }: ChildWatcher): Turn {
  const texts = wholeTexts(entries.filter(({ type }) => type === "assistant"))
  const ending = entries.findLast(({ type }) => type === "idle")
  if (ending?.outcome === "succeeded" && !permission) return { outcome: "succeeded", text: texts.at(-1) ?? "" }

  const text = texts.findLast(Boolean) ?? ""
  if (aborted) return { outcome: "interrupted", text }
  if (permission) {
    return { outcome: "failed", text, error: { message: `Permission was not given: ${permission}`, permission } }
  }
  if (!ending?.error) return { outcome: "interrupted", text }
  const { message, status } = ending.error
  return { outcome: "failed", text, error: { message, status: status >= 400 ? status : stoppedOn } }
}

/** The host has a model go on where the output limit cut it off, in a message of its own. */
function wholeTexts(messages: any[]): string[] {
  let begun = ""
  return messages.map(({ content, finish }) => {
    const text = begun + textOf(content)
    begun = finish === "length" ? text : ""
    return text
  })
}
