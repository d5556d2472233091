import type { App } from "../app.ts"
import type { ModelChoice } from "../host/port.ts"
import type { Task } from "../journal/task.ts"

export type RouteRequest = {
  runID: string
  task: Task
  /** The session that asked for the run, and the model it is on. */
  parentID: string
  parentModel?: ModelChoice
  /** True for the one further try that `mayEscalate` granted. */
  escalated: boolean
}

export type TaskRoute =
  | { kind: "ready"; model: ModelChoice; reasons: string[] }
  /** Every model that could do it is out until then. */
  | { kind: "unavailable"; until: number; reason: string }
  | { kind: "refused"; reason: string }

/** Chooses a task's model. Throws nothing and sends nothing. */
export async function routeTask(app: App, { task, parentModel }: RouteRequest): Promise<TaskRoute> {
  const named = task.model ?? app.config().agents[task.agent]?.model
  if (!named) {
    if (!parentModel) return { kind: "refused", reason: "The parent session has no model" }
    return { kind: "ready", model: parentModel, reasons: ["the parent's model"] }
  }
  if (!(await app.host.models()).some((model) => model.id === named)) {
    return { kind: "refused", reason: `${named} is not available` }
  }
  return { kind: "ready", model: { model: named }, reasons: ["configured"] }
}

export type RouteListener = {
  /** The child moved to another model inside its turn. */
  switched(model: ModelChoice, reason: string): void
  /** The child is waiting in place for a limit to reset, which is not silence. */
  waiting(until: number): void
}

/** Called before each of a child's turns, so that its failures can be recovered within its tier. */
export function followRoute(
  _app: App,
  _sessionID: string,
  _request: RouteRequest,
  _route: TaskRoute & { kind: "ready" },
  _listener: RouteListener,
): void {}

/** After a child's turn failed: the reset time, when the cause was that its whole tier is out. */
export function outageEnd(_sessionID: string): number | undefined {
  return undefined
}

/** After a task failed for lack of capability: whether it earned one more try, a tier up. */
export function mayEscalate(_app: App, _sessionID: string, _request: RouteRequest): boolean {
  return false
}
