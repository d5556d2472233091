import { constants, existsSync } from "node:fs"
import { copyFile, mkdir, readlink } from "node:fs/promises"
import { dirname, join, resolve } from "node:path"
import { applyEdits, modify, parseTree } from "jsonc-parser"
import writeFileAtomic from "write-file-atomic"
import { messageOf } from "../base/errors.ts"
import { configFolder, usersFolders } from "../base/paths.ts"
import { parseJsonc, readConfigText, type Table } from "./jsonc.ts"
import { appendItem, appendKey, indentStep, insertItem, removeItem } from "./text-edits.ts"

/** OpenCode's config, that of the terminal UI in OpenCode 1 (`tui`) and 2 (`cli`), and ours. */
export type ConfigName = "opencode" | "tui" | "cli" | "opencode-ultra"

export type Edit =
  /** `undefined` removes the key. */
  | { path: (string | number)[]; set: unknown }
  | { path: string[]; append: unknown }
  | { path: string[]; insert: unknown; before: number }
  | { path: string[]; removeAt: number }

/**
 * The file to edit in a config folder: the one that exists, else the one to create. Where both forms exist it is the
 * one that lists plugins, because a new list in the other would hide that list.
 */
export function configFile(name: ConfigName, folder = usersFolderFor(name)): string {
  const existing = filesIn(folder, name)
  const listing = existing.length > 1 ? existing.find((file) => "plugin" in readConfigFile(file)) : undefined
  return listing ?? existing[0] ?? join(folder, `${name}.json`)
}

/** Of our configs, a later one would override a change to an earlier one. */
function usersFolderFor(name: ConfigName): string {
  const folders = name === "opencode-ultra" ? usersFolders() : []
  return folders.findLast((folder) => filesIn(folder, name).length > 0) ?? configFolder()
}

function filesIn(folder: string, name: ConfigName): string[] {
  return ["jsonc", "json"].map((extension) => join(folder, `${name}.${extension}`)).filter(existsSync)
}

/** A missing file is empty. An unparsable one is refused. */
export function readConfigFile(file: string): Table {
  return leavingAsItIs(file, () => parseJsonc(readText(file)).table)
}

/** Applies the edits in order, keeping the rest of the text, the mode and symlinks. Says whether the file changed. */
export async function editConfigFile(file: string, edits: Edit[]): Promise<boolean> {
  const after = leavingAsItIs(file, () => {
    const before = readText(file)
    const hasObject = parseTree(before) !== undefined
    const edited = edits.reduce(applyEdit, hasObject ? before : `${before.trimEnd()}\n{}\n`.replace(/^\n/, ""))
    const { problem } = parseJsonc(edited)
    if (problem) throw new Error(`the change would have broken it (${problem})`)
    return edits.length > 0 && edited !== before ? edited : undefined
  })
  if (after === undefined) return false

  // The write follows a symlink only when its target exists.
  const target = existsSync(file) ? file : resolve(dirname(file), await readlink(file).catch(() => file))
  await mkdir(dirname(target), { recursive: true })
  await writeFileAtomic(target, after)
  return true
}

/** Copies the file beside itself and gives the copy's path, or undefined when there is no file yet. */
export async function backUpConfigFile(file: string): Promise<string | undefined> {
  if (!existsSync(file)) return undefined
  const copy = `${file}.${new Date().toISOString().replace(/[:.]/g, "-")}.bak`
  await copyFile(file, copy, constants.COPYFILE_EXCL)
  return copy
}

/** The specs in a config's plugin list. An entry is a spec, `[spec, options]` or `{ package }`. */
export function pluginSpecs(config: Table, key: "plugin" | "plugins" = "plugin"): string[] {
  const entries = config[key]
  return Array.isArray(entries) ? entries.map((entry) => String(entry?.package ?? [entry].flat()[0])) : []
}

/**
 * The entries that a new `plugin` list in this file has to start with. OpenCode 1 also reads the user's `config.json`,
 * whose list the new one replaces. OpenCode 2 does not, so our own entry cannot go there.
 */
export function replacedPlugins(file: string): { entry: unknown; spec: string }[] {
  if (file !== configFile("opencode") || "plugin" in readConfigFile(file)) return []
  const older = readConfigFile(join(configFolder(), "config.json"))
  return pluginSpecs(older).map((spec, index) => ({ entry: (older.plugin as unknown[])[index], spec }))
}

function readText(file: string): string {
  const text = readConfigText(file, { keepMark: true }) ?? ""
  const { problem } = parseJsonc(text)
  if (problem) throw new Error(problem)
  return text
}

function leavingAsItIs<T>(file: string, work: () => T): T {
  try {
    return work()
  } catch (error) {
    throw new Error(`${file} was left as it is: ${messageOf(error)}.`)
  }
}

function applyEdit(text: string, edit: Edit): string {
  if ("removeAt" in edit) return removeItem(text, edit.path, edit.removeAt)
  if ("insert" in edit) {
    const { path, insert, before } = edit
    return insertItem(text, path, before, insert) ?? applyEdit(text, { path, append: insert })
  }
  if ("append" in edit) {
    return appendItem(text, edit.path, edit.append) ?? applyEdit(text, { path: edit.path, set: [edit.append] })
  }
  const step = indentStep(text)
  const formattingOptions = { insertSpaces: !step.includes("\t"), tabSize: step.length }
  const appended = edit.set === undefined ? undefined : appendKey(text, edit.path, edit.set)
  return appended ?? applyEdits(text, modify(text, edit.path, edit.set, { formattingOptions }))
}
