import { sessionState } from "../../base/session-state.ts"
import type { ModelChoice } from "../port.ts"
import type { Api } from "./api.ts"
import { forModel, tagged } from "./parts.ts"
import { promptBody } from "./posts.ts"
import type { Selection } from "./sessions.ts"

/*
 * When the TUI opens a session, it takes the agent, model and variant of the latest message for the user's choice,
 * and saves the variant for later sessions too. It opens a new session just after sending the first message.
 */

const TUI_OPENS_WITHIN_MS = 600

/** Only the TUI runs its server on another thread. */
const isTui = !Bun.isMainThread

type Swap<T> = { shown: T; meant: T }

const swaps = sessionState<{ agent?: Swap<string>; model?: Swap<ModelChoice> }>(() => ({}))

/** What a message is stored with. A variant can be left out, because the host reads it after the history hook. */
export function storedModel(selected: ModelChoice, used: ModelChoice): ModelChoice {
  return isTui && selected.model === used.model ? selected : used
}

/** Call before storing a first message as `used`. The TUI is shown an empty one first, with the user's choice. */
export async function preventAdoption(
  api: Api,
  sessionID: string,
  selected: Selection,
  used: Selection,
): Promise<void> {
  if (Bun.deepEquals(selected, used)) return
  swaps(sessionID).agent = { shown: used.agent, meant: selected.agent }
  swaps(sessionID).model = { shown: used.model, meant: selected.model }
  if (!isTui) return
  const path = `/session/${sessionID}/message`
  const body = promptBody(selected, tagged({ kind: "notice" }, forModel("")))
  const { info } = await api("POST", path, { ...body, noReply: true })
  await Bun.sleep(TUI_OPENS_WITHIN_MS)
  await api("DELETE", `${path}/${info.id}`)
}

/** A TUI that was slow, or is attached to a server, adopts the change anyway. This holds until the user picks again. */
export function withoutAdopted(sessionID: string, { agent, model }: Selection): Selection {
  const swap = swaps(sessionID)
  if (swap.agent?.shown !== agent) swap.agent = undefined
  if (!Bun.deepEquals(swap.model?.shown, model)) swap.model = undefined
  return { agent: swap.agent?.meant ?? agent, model: swap.model?.meant ?? model }
}
