import { formatSize, listed } from "../base/format.ts"
import type { Project } from "../base/project.ts"
import type { Config } from "../config/schema.ts"
import { checkoutToCopy } from "../engine/landing/place.ts"
import { type Survey, surveyEnvironment } from "../workspace/environment/survey.ts"
import { submodulesIn } from "../workspace/repository.ts"

/** What a workspace of this project will get and lack. `warnings` are what is likely to fail a check there. */
export async function workspaceForecast(
  project: Project,
  { maxCopyMb, setup }: Config["worktree"],
): Promise<{ facts: string[]; warnings: string[] }> {
  const checkout = await checkoutToCopy(project.directory)
  const { present, absent } = await submodulesIn(checkout)
  const { parts, lacks } = await surveyEnvironment(checkout, ["", ...present], maxCopyMb * 2 ** 20)
  const lacking = (wanted: Survey["lacks"][number]["reason"]): string[] =>
    lacks.flatMap(({ path, reason }) => (reason === wanted ? [path] : []))
  const copies = parts.toSorted((a, b) => b.bytes - a.bytes).map(({ path, bytes }) => `${path} (${formatSize(bytes)})`)

  const facts = [
    copies.length > 0
      ? `Gets a copy of ${listed(copies)}.`
      : "Gets the project's files; nothing is installed or built here.",
    ...sentence("Gets the submodules", present),
    ...(setup ? [`Runs ${setup}`] : []),
    ...sentence("Lacks what may hold secrets, unless .worktreeinclude lists it:", lacking("secret")),
    ...sentence("Lacks these ignored files, unless .worktreeinclude lists them:", lacking("other")),
  ]
  const warnings = [
    ...sentence(`Lacks what is larger than worktree.maxCopyMb (${maxCopyMb} MB):`, lacking("too large")),
    ...sentence("Lacks the submodules that are not checked out here:", absent),
  ]
  return { facts, warnings }
}

function sentence(start: string, paths: string[]): string[] {
  return paths.length > 0 ? [`${start} ${listed(paths)}.`] : []
}
