import { sessionState } from "../base/session-state.ts"
import { takeNewsOfMoves, takeNewsOfVerdict } from "../engine/job/news.ts"
import type { Turn } from "../engine/job/turns.ts"
import { activeModes } from "../prompt/modes.ts"
import type { Hook } from "./hook.ts"
import { READING_TOOLS } from "./task-limits.ts"

const RUN_TOOLS = ["spawn_agent", "ralph_loop", "agent_runs", "evolve_exe"]

/** `turn` is made at the first tool that may change a file, so a question costs no git command. */
const chats = sessionState<{ agent?: string; isJudged?: boolean; turn?: Promise<Turn> }>(() => ({}))

/** Records what Sisyphus changes itself, and under `ultrawork` has that judged when it answers. */
export const ownEdits: Hook = {
  name: "own-edits",

  async message({ sessionID, isRoot, fromUser, agent, notes }) {
    if (!isRoot || !fromUser) return undefined
    const chat = chats(sessionID)
    const { turn } = chat
    const isJudged = activeModes(sessionID).includes("ultrawork")
    await (await turn)?.split()
    // A message in the middle of a turn corrects that turn's work, and does not take it from the judge.
    if (!turn || !chat.isJudged)
      Object.assign(chat, { isJudged, turn: undefined, agent: isJudged || agent === "sisyphus" ? agent : undefined })
    return { notes: [...notes, ...takeNewsOfMoves(sessionID), ...takeNewsOfVerdict(sessionID)] }
  },

  async beforeTool({ sessionID, tool, writes, refusal }, app) {
    const chat = chats(sessionID)
    const { agent, isJudged = false } = chat
    if (!agent || refusal || READING_TOOLS.includes(tool)) return undefined
    if (RUN_TOOLS.includes(tool)) return void (await (await chat.turn)?.split())
    chat.turn ??= import("../engine/job/turns.ts").then(({ turnIn }) => turnIn(app, sessionID, agent, isJudged))
    return void (await (await chat.turn).before(writes))
  },

  async afterTool({ sessionID, writes }) {
    if (writes.length > 0) await (await chats(sessionID).turn)?.after(writes)
    return undefined
  },

  async request({ sessionID }) {
    await (await chats(sessionID).turn)?.after()
    return undefined
  },

  async idle({ sessionID, answer, continuation, isBehind }) {
    const chat = chats(sessionID)
    if (!chat.turn || continuation !== undefined || isBehind?.()) return undefined
    const { turn } = chat
    let followUp: string | undefined
    try {
      followUp = await (await turn).end(answer)
    } finally {
      if (!followUp && !isBehind?.() && chat.turn === turn) chat.turn = undefined
    }
    return { continuation: followUp }
  },

  async aborted({ sessionID }) {
    const { turn } = chats(sessionID)
    chats(sessionID).turn = undefined
    await (await turn)?.stop()
    return undefined
  },
}
