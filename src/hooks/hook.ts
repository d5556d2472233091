import type { App } from "../app.ts"
import { messageOf } from "../base/errors.ts"
import { sessionState } from "../base/session-state.ts"
import type { Moments } from "../host/moments.ts"

const MAX_FAULTS_IN_A_ROW = 3

type Change<Name extends keyof Moments> = Partial<Moments[Name]> | undefined

/** A handler returns the fields it changes and never mutates the moment, so that a fault leaves nothing half done. */
type Handlers = {
  [Name in keyof Moments]?: (moment: Moments[Name], app: App) => Change<Name> | Promise<Change<Name>>
}

export type Hook = Handlers & {
  /** Its name in `disabled_hooks`. */
  name: string
  /** Holds a limit: it cannot be switched off, and a fault in it refuses the request or the tool call. */
  essential?: boolean
}

/** Counted by hook and moment, so that success at one moment does not hide a hook that always fails at another. */
const faults = new Map<string, number>()
const switchedOff = new Set<string>()

export function hooksSwitchedOffByFaults(): string[] {
  return [...switchedOff]
}

/** The hooks that still run for a turn that the user stopped or took back. */
const clearing = sessionState<{ done?: Promise<unknown> }>(() => ({}))

/** No host waits for `aborted` or `undone`. The next message does, or they would clear what that message began. */
export async function runHooks<Name extends keyof Moments>(
  hooks: Hook[],
  name: Name,
  start: Moments[Name],
  app: App,
): Promise<Moments[Name]> {
  if (name === "message") await clearing(start.sessionID).done
  const result = runEach(hooks, name, start, app)
  if (name === "aborted" || name === "undone") {
    const state = clearing(start.sessionID)
    state.done = Promise.allSettled([state.done, result])
  }
  return result
}

async function runEach<Name extends keyof Moments>(
  hooks: Hook[],
  name: Name,
  start: Moments[Name],
  app: App,
): Promise<Moments[Name]> {
  const disabled = app.config().disabled_hooks
  let moment = start
  for (const hook of hooks) {
    const handler = (hook as Handlers)[name]
    if (!handler || (!hook.essential && (disabled.includes(hook.name) || switchedOff.has(hook.name)))) continue
    try {
      moment = { ...moment, ...(await handler(moment, app)) }
      faults.delete(`${hook.name} ${name}`)
    } catch (error) {
      app.host.log("error", `Hook ${hook.name} failed at ${name}: ${messageOf(error)}`)
      if (!hook.essential) countFault(hook.name, name, moment.sessionID, error, app)
      else if (name === "request" || name === "beforeTool") moment = { ...moment, refusal: messageOf(error) }
    }
  }
  return moment
}

function countFault(hook: string, moment: string, sessionID: string, error: unknown, app: App): void {
  const count = (faults.get(`${hook} ${moment}`) ?? 0) + 1
  faults.set(`${hook} ${moment}`, count)
  if (count < MAX_FAULTS_IN_A_ROW) return
  switchedOff.add(hook)
  const text = `The ${hook} hook failed ${count} times in a row and is off until OpenCode restarts: ${messageOf(error)}`
  void app.host.show(sessionID, text, "warning")
}
