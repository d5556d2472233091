import { dirname, parse } from "node:path"
import type { App } from "../app.ts"
import { isInside, packagePath, realPathOf, usersFolders } from "../base/paths.ts"
import { accessFor } from "../context/access.ts"
import type { RunRequest } from "../engine/start.ts"
import type { ToolCall } from "../host/port.ts"
import { inDependencyOrder } from "../run/graph.ts"
import type { Values } from "../run/placeholders.ts"
import { findPlan, newPlanPath, readPlan, writePlan } from "./files.ts"
import { checkOf, inputsOf, type Plan, resolveInputs, tasksOf, verifyWishOf } from "./plan.ts"
import { toTasks } from "./task-input.ts"

/** For `spawn_agent({ plan })`. A plan that the project or the model points to is read with the host's permission. */
export async function openPlan(
  name: string,
  given: Values,
  call: ToolCall,
  app: App,
): Promise<RunRequest & { background?: boolean }> {
  const { path, named } = findPlan(app.project, call.directory, name)
  const isTheUsers = named && [...usersFolders(), packagePath("plans")].some((folder) => isInside(folder, path))
  const plan = readPlan(isTheUsers ? path : await accessFor(call).read(path))
  const inputs = await resolveInputs(plan, given, call.directory)
  const { land, branch, budgetUsd, background } = plan
  return {
    kind: "spawn",
    title: parse(path).name,
    tasks: tasksOf(plan, inputs),
    check: checkOf(plan, inputs),
    verify: verifyWishOf(plan, inputs),
    review: plan.review,
    land,
    branch,
    budgetUsd,
    background,
  }
}

export async function savePlan(name: string, plan: Plan, call: ToolCall, app: App): Promise<string> {
  inDependencyOrder(toTasks(plan.agents))
  const path = await realPathOf(newPlanPath(app.project, name))
  await accessFor(call).enter(dirname(path))
  await call.permit({ permission: "edit", patterns: [path], metadata: { filepath: path } })
  await writePlan(path, plan)
  const inputs = inputsOf(plan).join(", ") || "none"
  return `Saved ${path}, and ran nothing. Its inputs: ${inputs}. Run it with spawn_agent({ plan: "${name}" }) or \`opencode-ultra run\`.`
}
