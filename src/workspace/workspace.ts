import { writeFile } from "node:fs/promises"
import { join } from "node:path"
import { emptyFolder } from "../base/folders.ts"
import { listed } from "../base/format.ts"
import { type Project, projectPointer } from "../base/project.ts"
import { git, gitCeiling } from "../git/git.ts"
import { beginEnvironment } from "./environment/furnish.ts"
import { sortCopies } from "./environment/left-out.ts"
import { linksToCheckout } from "./environment/links.ts"
import type { Place } from "./environment/place.ts"
import type { Part } from "./environment/survey.ts"
import type { Findings } from "./findings.ts"
import { addPatterns, exactly, type Head, writeGlobalConfig } from "./git-folder.ts"
import { hostConfigLinks, linkHostConfig, uncommittedSkills } from "./host-config.ts"
import type { Lease } from "./leases.ts"
import { below } from "./paths.ts"
import { type Checkouts, checkOut, type Repository, redateIndex, widenTo } from "./repository.ts"
import { allNewFiles } from "./staging.ts"

/** A folder of the pool with one commit checked out and the project's environment ready. */
export type Workspace = {
  /** The user's checkout, which it is a copy of. */
  checkout: string
  directory: string
  state: string
  /** The top first, then each submodule after its parent. */
  repositories: Repository[]
  /** What was copied from the checkout. */
  parts: Part[]
  /** What a user would expect here that is not. */
  lacks: { path: string; reason: "too large" | "submodule" }[]
  /** Files and folders that were put here for the work and are no part of it, so they are never committed. */
  leaveOut: string[]
  findings?: Findings
}

export type Preparation = {
  project: Project
  checkout: string
  head: Head
  /** Files that must be there even where a sparse checkout leaves them out. */
  visible: string[]
  maxBytes: number
  signal: AbortSignal
  /** Runs `worktree.setup`, and gives false when it failed. */
  setup?(): Promise<boolean>
  findings?: Findings
  /** Is handed a slow copy of what is installed and built, to make before any command runs or any file changes. */
  later?(finish: () => Promise<void>): void
}

/** Makes a leased folder ready for commands and for the host. Undefined when setup failed. */
export async function prepareWorkspace(lease: Lease, preparation: Preparation): Promise<Workspace | undefined> {
  const { project, setup } = preparation
  const workspace = await resetWorkspace(lease, setup ? { ...preparation, later: undefined } : preparation)
  const { directory, parts, leaveOut } = workspace
  if (setup) {
    const skills = parts.flatMap(({ kind, path }) => (kind === "skill" ? [path] : []))
    if (!(await setup())) return undefined
    const links = await linksToCheckout(placeOf(workspace), [...hostConfigLinks(project, directory), ...skills])
    if (links.length > 0) {
      throw new Error(
        `worktree.setup linked ${listed(links)} to the checkout, where a task could change the originals. Copy instead; installed packages are copied already.`,
      )
    }
    await git(directory, ["reset", "-q", "--hard"])
    leaveOut.push(...(await allNewFiles(workspace)))
  }
  leaveOut.push(...(await linkHostConfig(project, directory)))
  return workspace
}

/** Leaves just the commit and a copy of the environment in a leased folder, whatever its last user did to it. */
export async function resetWorkspace(lease: Lease, preparation: Preparation): Promise<Workspace> {
  const { project, checkout, maxBytes, signal, findings, later } = preparation
  const { directory, state } = lease
  const { repositories, missing, indexes } = await checkOutAnew(lease, preparation)
  const folders = { checkout, directory, state, repositories }
  const spare = hostConfigLinks(project, directory)
  const skills = await uncommittedSkills(project, directory)
  const environment = await beginEnvironment(placeOf(folders), { maxBytes, spare, skills, signal, findings })
  const { parts } = environment
  Object.assign(lease.variables, gitCeiling(), { GIT_CONFIG_GLOBAL: await writeGlobalConfig(state) })

  const { leaveOut, unignored } = await sortCopies(placeOf(folders), parts)
  for (const { path } of repositories) {
    await addPatterns(join(directory, path), "exclude", below(path, [...leaveOut, ...unignored]).map(exactly))
  }
  const lacks = missing.map((path) => ({ path, reason: "submodule" }) as const)
  const workspace: Workspace = { ...folders, findings, parts, leaveOut, lacks }
  async function finish(): Promise<void> {
    const { variables, tooLarge } = await environment.finish()
    Object.assign(lease.variables, variables, { ...lease.variables })
    workspace.parts = parts.filter(({ path }) => !tooLarge.includes(path))
    workspace.lacks.unshift(...tooLarge.map((path) => ({ path, reason: "too large" }) as const))
    await Promise.all(indexes.map(redateIndex))
  }
  if (later && environment.canWait) later(finish)
  else await finish()
  return workspace
}

export function placeOf({ checkout, directory, state, repositories }: Pick<Workspace, keyof Place>): Place {
  return { checkout, directory, state, repositories: repositories.map(({ path }) => path) }
}

/** A folder that cannot be reset, through a broken index or a read-only subfolder, is emptied and filled again. */
async function checkOutAnew({ directory, state }: Lease, preparation: Preparation): Promise<Checkouts> {
  const { project, checkout, head, visible, findings } = preparation
  await writeFile(projectPointer(directory), JSON.stringify(project))
  const attempt = (): Promise<Checkouts> => checkOut({ checkout, directory, state, findings }, head)
  const checkouts = await attempt().catch(async () => {
    await Promise.all([emptyFolder(directory), emptyFolder(state, ["used"])])
    return attempt()
  })
  if (await widenTo(directory, visible)) await git(directory, ["reset", "-q", "--hard"])
  return checkouts
}
