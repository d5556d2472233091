import { formatCost } from "../base/format.ts"
import type { Project } from "../base/project.ts"
import { HOST_AGENTS, suggestName } from "../config/names.ts"
import { currentSettings } from "../config/settings.ts"
import { listedItems } from "../engine/fan-out.ts"
import { withWorkspaces } from "../engine/landing/place.ts"
import { landModeFor, positionOf, type RunRequest, runReviewer } from "../engine/start.ts"
import { canEdit, findAgent } from "../engine/validate.ts"
import { defaultBranch } from "../git/merge-base.ts"
import { loadAgents } from "../prompt/agents.ts"
import { itemTasks } from "../run/fan-out.ts"
import { inDependencyOrder } from "../run/graph.ts"
import { commandsOf, reviewerOf, type Task } from "../run/task.ts"
import { gateOf } from "../verify/gate.ts"
import { printable } from "./live-progress.ts"
import { findOpenCode, loadedAgents } from "./opencode.ts"

/** Prints what a run would do. An agent that only OpenCode's own config defines is taken to edit. */
export async function preview(project: Project, request: RunRequest, json: boolean | undefined): Promise<void> {
  const { directory, checkout = directory } = project
  const { config } = currentSettings(project)
  const agents = loadAgents(config)
  await refuseUnknownAgents(directory, request.tasks, [...agents.map(({ name }) => name), ...HOST_AGENTS])
  const named = inDependencyOrder(request.tasks).map((task) => ({
    ...task,
    canEdit: canEdit(findAgent(agents, task.agent) ?? { rules: [] }),
  }))
  const hasWriter = Boolean(request.verify) || named.some((task) => task.canEdit || task.isolate)
  const land = landModeFor(request, undefined, config.landing.default)
  const { start } = await positionOf(directory, hasWriter)
  const planned = start ? withWorkspaces(named, land) : named
  const tasks = (await Promise.all(planned.map((task) => expanded(task, directory)))).flat().map(factsOf)
  const run = {
    budgetUsd: request.budgetUsd ?? config.safety.budgetUsd,
    land: planned.some(({ isolate }) => isolate) ? land : undefined,
    branch: request.branch,
    gate: start ? gateOf(config, directory, checkout) : [],
    check: request.check,
    verify: request.verify && { ...request.verify, base: request.verify.base ?? (await defaultBranch(checkout)) },
    review: start && runReviewer(config, request, agents),
  }
  if (json) return console.log(JSON.stringify({ tasks, ...run }, null, 2))
  const lines = [
    ...tasks.flatMap(({ id, prompt, ...facts }) => [
      id,
      ...Object.entries({ ...facts, prompt: prompt.split("\n")[0] })
        .filter(([, value]) => value && String(value))
        .map(([name, value]) => `  ${name}: ${value}`),
    ]),
    run.verify && `Verifies the change against ${run.verify.base}`,
    ...run.gate.map((command) => `Gate: ${command}`),
    run.check && `At the end: ${run.check}`,
    run.review && `Review by: ${run.review}`,
    run.land && `Lands as: ${[run.land, run.branch].join(" ").trim()}`,
    `Budget: ${formatCost(run.budgetUsd)}`,
  ]
  console.log(printable(lines.filter(Boolean).join("\n")))
}

/** Asking OpenCode takes seconds, so it is asked only about a name that is not ours. */
async function refuseUnknownAgents(directory: string, tasks: Task[], ours: string[]): Promise<void> {
  const wanted = tasks.flatMap((task) => [task.agent, reviewerOf(task) ?? task.agent])
  const notAmong = (names: string[]): string | undefined => {
    const agents = names.map((name) => ({ name }))
    return wanted.find((name) => !findAgent(agents, name))
  }
  if (!notAmong(ours)) return
  const opencode = await findOpenCode().catch(() => undefined)
  const known = [...ours, ...(opencode ? await loadedAgents(directory, opencode) : [])]
  const unknown = notAmong(known)
  if (unknown) throw new Error(`There is no agent "${unknown}". ${suggestName(unknown, known)}`.trim())
}

/** What other tasks will produce cannot be listed yet. */
async function expanded(task: Task, directory: string): Promise<Task[]> {
  const { each, needs } = task
  if (!each || "task" in each || ("glob" in each && needs.length > 0)) return [task]
  return itemTasks(task, await listedItems(each, directory))
}

function factsOf(task: Task): Record<string, unknown> & { id: string; prompt: string } {
  const { id, agent, model, needs, prompt, each, remote, protect, files, attempts, pick } = task
  return {
    id,
    agent,
    model,
    needs,
    each: each && ("task" in each ? each.task : "glob" in each ? each.glob : undefined),
    check: commandsOf(task)[0],
    isolate: Boolean(task.isolate),
    remote,
    protect,
    files,
    review: reviewerOf(task),
    mustApprove: task.checks.some(({ kind }) => kind === "approval") || undefined,
    attempts: attempts?.length,
    pick,
    prompt,
  }
}
