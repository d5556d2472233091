import { existsSync, realpathSync, statSync } from "node:fs"
import { join, relative } from "node:path"
import type { App } from "../app.ts"
import { headOf } from "../base/clip.ts"
import { messageOf } from "../base/errors.ts"
import { isInside } from "../base/paths.ts"
import { type Project, readsProjectConfig } from "../base/project.ts"
import { isPrivateFile } from "../config/file-paths.ts"
import type { Moments, Section } from "../host/moments.ts"

const MAX_FILE_CHARS = 12_000
const MAX_TOTAL_CHARS = 36_000
const MAX_BYTES_PER_CHAR = 4

/** Shared with the config's warnings, which name a missing fragment before any agent needs it. */
export const shownWarnings = new Set<string>()

export function missingFile(path: string): string {
  return `${path} is left out of the prompt: there is no such file.`
}

export type Source = { title: string; path: string }

/** The nearest file of this name, looking in the opened folder, the project's root and the top of the checkout. */
export function nearestFile(project: Project, name: string): string | undefined {
  if (!readsProjectConfig()) return undefined
  return [project.directory, project.root, project.checkout ?? project.root]
    .map((folder) => join(folder, name))
    .find(existsSync)
}

/** The moment's sections and one more for each file. A file that cannot be used is left out, with one warning. */
export async function withFiles(moment: Moments["system"], sources: Source[], app: App): Promise<Section[]> {
  const sections = [...moment.sections]
  for (const { title, path } of sources) {
    const room = MAX_TOTAL_CHARS - sections.reduce((total, { body }) => total + body.length, 0)
    try {
      const body = await readBounded(path, Math.max(0, Math.min(room, MAX_FILE_CHARS)), app.project)
      if (body) sections.push({ title, body })
    } catch (error) {
      const warning = existsSync(path) ? `${path} is left out of the prompt: ${messageOf(error)}` : missingFile(path)
      if (!shownWarnings.has(warning)) void app.host.show(moment.sessionID, warning, "warning")
      shownWarnings.add(warning)
    }
  }
  return sections
}

async function readBounded(path: string, limit: number, project: Project): Promise<string> {
  const target = realpathSync(path)
  const repository = project.checkout ?? project.root
  if (isInside(repository, path)) {
    if (!isInside(repository, target)) throw new Error("it links to a file outside the repository")
    if (isPrivateFile(relative(repository, target))) throw new Error("it leads to a file that may hold secrets")
  }
  if (!statSync(target).isFile()) throw new Error("it is not a file")
  const start = Bun.file(target).slice(0, (MAX_FILE_CHARS + 1) * MAX_BYTES_PER_CHAR)
  const text = (await start.text()).replaceAll("\r\n", "\n").trim()
  if (text.length <= limit) return text
  return `${headOf(text, limit)}\n[Cut short. Read ${path} for the rest.]`.trim()
}
