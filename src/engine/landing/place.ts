// Settles, before a run starts, where its isolated work will land.
import { listed } from "../../base/format.ts"
import { matchesAny } from "../../base/globs.ts"
import { checkoutOf } from "../../base/project.ts"
import { freeBranchName, isCheckedOut } from "../../git/branches.ts"
import { uncommittedFiles } from "../../git/changes.ts"
import { commitOf, currentRef, GIT_VERSIONS, gitVersion, tryGit } from "../../git/git.ts"
import type { LandingPlace, LandMode } from "../../run/events.ts"
import { inDependencyOrder } from "../../run/graph.ts"
import type { Task } from "../../run/task.ts"

const MAX_SLUG = 40

export type LandingRequest = { land: LandMode; branch?: string; title: string; tasks: Task[] }

/**
 * Whoever may edit gets a workspace, and so does whoever needs their work. `isolate: false` holds, except where the
 * checkout is to stay untouched.
 */
export function withWorkspaces(tasks: Task[], land: LandMode): Task[] {
  const seesLine = new Set<string>()
  for (const { id, isolate, inPlace, canEdit, needs } of inDependencyOrder(tasks)) {
    const wantsOne = canEdit || needs.some((need) => seesLine.has(need))
    if (isolate || (wantsOne && (!inPlace || land === "branch"))) seesLine.add(id)
  }
  return tasks.map((task) => (seesLine.has(task.id) ? { ...task, isolate: task.isolate ?? {} } : task))
}

/** The checkout that workspaces for this folder are copies of. Throws when there can be none. */
export async function checkoutToCopy(directory: string, land?: LandMode): Promise<string> {
  const checkout = checkoutOf(directory)
  const [what, instead] = land === "branch" ? ['land: "branch"', "Leave it out."] : ["isolate", "Pass isolate: false."]
  if (!Bun.which("git")) throw new Error(`${what} needs git, which is not on PATH. ${instead}`)
  if (!checkout) throw new Error(`${what} needs a git repository, and ${directory} is not in one. ${instead}`)
  if (!(await commitOf(checkout, "HEAD")))
    throw new Error(`${what} needs a commit to start from, and this repository has none. ${instead}`)
  const version = await gitVersion()
  if (Bun.semver.order(version, GIT_VERSIONS.oldest) < 0)
    throw new Error(
      `Workspaces need git ${GIT_VERSIONS.oldest} or later, and this is ${version}. Ask the user to upgrade it${land === "branch" ? "" : ", or pass isolate: false"}.`,
    )
  return checkout
}

export async function landingPlace(
  directory: string,
  { land, branch, title, tasks }: LandingRequest,
): Promise<LandingPlace> {
  const checkout = await checkoutToCopy(directory, land)
  if (land === "changes" && tasks.some(({ remote }) => remote)) {
    throw new Error('Uncommitted files are never sent to the fleet, so remote tasks need land: "commits" or "branch".')
  }
  if (land !== "branch") return { checkout, target: await currentRef(checkout), land }
  const target = `refs/heads/${branch ? await validBranchName(checkout, branch) : await freeBranchName(checkout, branchNameFor(title))}`
  return { checkout, target, land, isCarriedOn: Boolean(await commitOf(checkout, target)) }
}

/** What the user should hear before commits are made beside their uncommitted work. A sure collision throws. */
export async function uncommittedNote(
  { checkout, land }: LandingPlace,
  folder: string | undefined,
  tasks: Task[],
): Promise<string | undefined> {
  if (land === "changes") return undefined
  const uncommitted = await uncommittedFiles(checkout)
  const isolated = tasks.filter(({ isolate }) => isolate)
  for (const { id, files } of land === "branch" ? [] : isolated) {
    const shared = files ? uncommitted.map(({ path }) => path).filter(matchesAny(files, folder)) : []
    if (shared.length === 0) continue
    throw new Error(
      `Nothing was started. The files of "${id}" hold uncommitted work, on which no commit can land: ${listed(shared)}. Use land: "changes", or ask the user to commit it.`,
    )
  }
  const isNamed = (path: string): boolean =>
    isolated.some(({ prompt }) => prompt.includes(folder ? path.replace(`${folder}/`, "") : path))
  const named = uncommitted.flatMap(({ path }) => (isNamed(path) ? [path] : []))
  const files = [...new Set([...named, ...uncommitted.flatMap(({ path, isTracked }) => (isTracked ? [path] : []))])]
  if (files.length === 0) return undefined
  const risk = land === "branch" ? "" : ", and work that conflicts with it cannot land"
  return `The tasks start without the uncommitted work in ${listed(files, 10)}${risk}. land: "changes" starts from it.`
}

/** Gives the name back, or throws why work cannot land there. It may be that of an existing branch. */
export async function validBranchName(checkout: string, branch: string): Promise<string> {
  const isValid = !/^-|^HEAD$/.test(branch) && (await tryGit(checkout, ["check-ref-format", `refs/heads/${branch}`])).ok
  if (!isValid) throw new Error(`"${branch}" cannot be the name of a branch.`)
  if (await isCheckedOut(checkout, branch))
    throw new Error(`The branch ${branch} is checked out. Name another, or use land: "commits".`)
  if ((await commitOf(checkout, `refs/heads/${branch}`)) || (await freeBranchName(checkout, branch)) === branch)
    return branch
  throw new Error(`Git cannot hold a branch ${branch} beside those that exist. Name another.`)
}

export function branchNameFor(title: string): string {
  const words = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["work"]
  return `ultra/${[...words.join("-")].slice(0, MAX_SLUG).join("").replace(/-$/, "")}`
}
