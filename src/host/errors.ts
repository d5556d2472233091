import { codeOf } from "../base/errors.ts"

/** The two answers of a host that mean something to the caller. Any other error is the host's own trouble. */
type Answer = "NO_SUCH_SESSION" | "REFUSED"

/** For adapters: marks a host's error, which stays the same object because OpenCode looks for it again. */
export function meaning(answer: Answer, error: Error): Error {
  return Object.assign(error, { code: answer })
}

/** For adapters: a model may give any text as an id, which the hosts would take for a bad request or another route. */
export function checkSessionID(id: string): void {
  if (!id.startsWith("ses")) throw meaning("NO_SUCH_SESSION", new Error(`"${id}" is not a session's id`))
}

/** Whether `Host.session` rejected because there is no such session. */
export function isMissingSession(error: unknown): boolean {
  return codeOf(error) === "NO_SUCH_SESSION"
}

/** Whether `ToolCall.permit` rejected because a rule or the user said no, or nobody could be asked. */
export function isRefusal(error: unknown): boolean {
  return codeOf(error) === "REFUSED"
}
