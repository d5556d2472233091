import { messageOf } from "../../base/errors.ts"
import type { Host, NewChild, Question, Turn } from "../port.ts"
import { type Api, describeError, logFailure } from "./api.ts"
import { textOf } from "./parts.ts"
import { promptBody } from "./posts.ts"
import { latestMessages, memoryOf, rememberInfo } from "./sessions.ts"
import { watchers } from "./watchers.ts"

export async function createChild(api: Api, host: Host, child: NewChild): Promise<string> {
  const { parentID, agent, title, rules, directory = host.directory } = child
  await enter(api, host, directory)
  const created = await api("POST", "/session", { parentID, agent, title, permission: rules }, { directory })
  memoryOf(created.id).started = false
  return rememberInfo(created).id
}

export async function move(api: Api, host: Host, sessionID: string, directory: string): Promise<void> {
  await enter(api, host, directory)
  await api("POST", "/experimental/control-plane/move-session", { sessionID, destination: { directory } })
  rememberInfo(await api("GET", `/session/${sessionID}`))
}

async function enter(api: Api, host: Host, directory: string): Promise<void> {
  if (directory !== host.directory) await (await import("./workspaces.ts")).openInstance(api, host.directory, directory)
}

export async function ask(api: Api, host: Host, sessionID: string, question: Question): Promise<Turn> {
  const { signal } = question
  if (signal.aborted) return { outcome: "interrupted", text: "" }
  const memory = memoryOf(sessionID)
  const since = Date.now()
  const stop = (): void => void host.abort(sessionID).catch(logFailure(host, "stop a child"))
  Object.assign(memory, { asked: signal, error: undefined, refusedPermission: undefined, stoppedOn: undefined })
  watchers.set(sessionID, question.watch)
  signal.addEventListener("abort", stop)

  let error: any
  try {
    const body = promptBody(question, { type: "text", text: question.text })
    const { info, parts } = await api("POST", `/session/${sessionID}/message`, body)
    error = info.error
    if (!error && !signal.aborted && !memory.refusedPermission) {
      const text = info.summary ? ((await lastWritten(api, sessionID, since)) ?? "") : textOf(parts)
      return { outcome: "succeeded", text, ...(info.finish === "length" && { hitOutputLimit: true }) }
    }
  } catch (rejection) {
    // The route says only that something went wrong; the event says what.
    error = memory.error ?? { message: messageOf(rejection) }
  } finally {
    signal.removeEventListener("abort", stop)
    watchers.delete(sessionID)
    memory.asked = undefined
  }

  const text = (await lastWritten(api, sessionID, since).catch(logFailure(host, "read a child's output"))) ?? ""
  if (signal.aborted || error?.name === "MessageAbortedError") return { outcome: "interrupted", text }
  if (error)
    return {
      outcome: "failed",
      text,
      error: { message: describeError(error), status: error.data?.statusCode ?? memory.stoppedOn },
    }
  const permission = memory.refusedPermission
  const why = host.headless ? "nobody can grant it under `opencode run`" : "the user refused it"
  return {
    outcome: "failed",
    text,
    error: { message: `It needed the permission ${permission}, and ${why}`, permission },
  }
}

async function lastWritten(api: Api, sessionID: string, since: number): Promise<string | undefined> {
  return (await latestMessages(api, sessionID))
    .filter(({ info }) => info.role === "assistant" && !info.summary && info.time.created >= since)
    .map(({ parts }) => textOf(parts))
    .findLast(Boolean)
}
