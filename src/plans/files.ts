import { existsSync, readdirSync, statSync } from "node:fs"
import { mkdir, writeFile } from "node:fs/promises"
import { dirname, extname, join, parse, resolve } from "node:path"
import { z } from "zod"
import { codeOf, messageOf } from "../base/errors.ts"
import { withPlainSpaces } from "../base/pasted.ts"
import { packagePath, usersFolders } from "../base/paths.ts"
import { type Project, readsProjectConfig } from "../base/project.ts"
import { parseJoined, readConfigText } from "../config/jsonc.ts"
import { asMeant } from "./as-meant.ts"
import { outOfFence } from "./pasted-plan.ts"
import { type Plan, planSchema } from "./plan.ts"
import { parseYaml } from "./yaml.ts"

function isPlanFile(path: string): boolean {
  return /\.(jsonc?|ya?ml)$/i.test(path)
}

function projectFolder(project: Project): string {
  return join(project.root, ".opencode", "plans")
}

/** A path, or the name of a plan: the project's first, then the user's, then one that ships with the package. */
export function findPlan(project: Project, directory: string, wanted: string): { path: string; named: boolean } {
  const path = resolve(directory, wanted)
  if (isPlanFile(path) && statSync(path, { throwIfNoEntry: false })) return { path, named: false }
  const known = [
    ...(readsProjectConfig() ? [projectFolder(project)] : []),
    ...usersFolders()
      .map((folder) => join(folder, "plans"))
      .reverse(),
    packagePath("plans"),
  ]
    .filter(existsSync)
    .flatMap((folder) =>
      readdirSync(folder)
        .sort()
        .map((file) => parse(join(folder, file))),
    )
    .filter(({ base }) => isPlanFile(base))
  const found = known.find(({ name, base }) => [name.normalize(), base.normalize()].includes(wanted.normalize()))
  if (found) return { path: join(found.dir, found.base), named: true }
  throw new Error(
    `There is no plan "${wanted}". Known plans: ${[...new Set(known.map(({ name }) => name))].join(", ")}.`,
  )
}

export function readPlan(path: string): Plan {
  try {
    const text = (readConfigText(path) ?? "").replace(/\r(?!\n)/g, "\n")
    if (!text.trim()) throw new Error("it is empty")
    try {
      return parsePlan(text, extname(path))
    } catch {
      // Only now, because in a plan that reads as it is such a space is meant.
      return parsePlan(outOfFence(withPlainSpaces(text)), extname(path))
    }
  } catch (error) {
    throw new Error(`Cannot use the plan ${path}: ${messageOf(error)}`)
  }
}

function parsePlan(text: string, extension: string): Plan {
  const parsed = planSchema.safeParse(asMeant(parseText(text, extension)))
  if (parsed.success) return parsed.data
  throw new Error(`\n${z.prettifyError(parsed.error)}`)
}

function parseText(text: string, extension: string): unknown {
  if (/^\.y/i.test(extension)) return parseYaml(text) ?? {}
  const { table, problem, repeated } = parseJoined(text)
  if (problem) throw new Error(problem)
  if (repeated.length > 0) throw new Error(`${repeated[0]} is given twice`)
  return table
}

export function newPlanPath(project: Project, name: string): string {
  if (!/^[\p{L}\p{N}][\p{L}\p{M}\p{N} _-]{0,59}$/u.test(name)) {
    throw new Error("A plan's name is up to 60 letters, digits, spaces, dashes and underscores.")
  }
  return join(projectFolder(project), `${name}.jsonc`)
}

export async function writePlan(path: string, plan: Plan): Promise<void> {
  await mkdir(dirname(path), { recursive: true })
  await writeFile(path, `${JSON.stringify({ version: 1, ...plan }, null, 2)}\n`, { flag: "wx" }).catch((error) => {
    throw codeOf(error) === "EEXIST" ? new Error(`${path} exists. Choose another name, or edit that file.`) : error
  })
}
