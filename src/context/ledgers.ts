import { existsSync, lstatSync } from "node:fs"
import { copyFile, mkdir, readdir, rm, stat, writeFile } from "node:fs/promises"
import { basename, join } from "node:path"
import pLimit from "p-limit"
import { headOf } from "../base/clip.ts"
import { plural } from "../base/format.ts"
import type { Project } from "../base/project.ts"
import { records } from "../journal/records.ts"
import { cleanName, fileForName, nameOfFile } from "./ledger-names.ts"

const VERSIONS_KEPT = 20
const MAX_NAMED = 50
const MAX_EXCERPT = 2000

export type LedgerEntry = { name: string; path: string; modifiedAt: number }
export type Ledger = LedgerEntry & { content: string }

/** Saves take turns, or two of them could pick the same file or replace a version before it is kept. */
const inTurn = pLimit(1)

/** Newest first. Symlinks are left out, because they could lead anywhere. */
export async function listLedgers(project: Project): Promise<LedgerEntry[]> {
  const folder = ledgerFolder(project)
  if (!existsSync(folder) || isLink(folder)) return []
  const files = (await readdir(folder, { withFileTypes: true })).filter(
    (file) => file.isFile() && /^[^.].*\.md$/is.test(file.name),
  )
  const entries = await Promise.all(
    files.map(async ({ name }) => {
      const path = join(folder, name)
      return { name: nameOfFile(name), path, modifiedAt: (await stat(path)).mtimeMs }
    }),
  )
  return entries.sort((a, b) => b.modifiedAt - a.modifiedAt || a.name.localeCompare(b.name))
}

export async function readLedger(entry: LedgerEntry): Promise<Ledger> {
  return { ...entry, content: await Bun.file(entry.path).text() }
}

/** Another chat may save a newer ledger, or replace this one, so a chat keeps the start of what it knew. */
export const ledgersOfChats = records<{ name: string; path: string; excerpt: string }>("ledger-of-chat/1")

export function noteLedgerOf(sessionID: string, { name, path, content }: Omit<Ledger, "modifiedAt">): void {
  ledgersOfChats.put(sessionID, { name: cleanName(name), path, excerpt: headOf(content, MAX_EXCERPT) })
}

export function findLedger(entries: LedgerEntry[], name: string): LedgerEntry | undefined {
  return entries.find((entry) => entry.name === cleanName(name))
}

export function ageOf({ modifiedAt }: LedgerEntry): string {
  const minutes = Math.floor((Date.now() - modifiedAt) / 60_000)
  if (minutes < 1) return "just now"
  if (minutes < 60) return `${plural(minutes, "minute")} ago`
  const hours = Math.floor(minutes / 60)
  return `${hours < 48 ? plural(hours, "hour") : plural(Math.floor(hours / 24), "day")} ago`
}

export function namesOf(entries: LedgerEntry[]): string {
  const named = entries.slice(0, MAX_NAMED).map((entry) => `${JSON.stringify(entry.name)} (${ageOf(entry)})`)
  const older = entries.length > MAX_NAMED ? ` and ${entries.length - MAX_NAMED} older in .opencode/ledgers` : ""
  return named.join(", ") + older || "none"
}

/** `previous` is where the version that was replaced is kept. */
export function saveLedger(
  project: Project,
  name: string,
  content: string,
): Promise<{ path: string; previous?: string }> {
  return inTurn(async () => {
    const folder = ledgerFolder(project)
    refuseLinks(folder)
    const existing = findLedger(await listLedgers(project), name)
    const taken = existsSync(folder) ? await readdir(folder) : []
    const path = existing?.path ?? join(folder, fileForName(cleanName(name), taken))
    const changed = existing && (await readLedger(existing)).content !== content
    const previous = changed ? await keepVersion(folder, path) : undefined
    const { default: writeAtomically } = await import("write-file-atomic")
    await mkdir(folder, { recursive: true })
    await writeAtomically(path, content)
    return { path, previous }
  })
}

function ledgerFolder(project: Project): string {
  return join(project.root, ".opencode", "ledgers")
}

function isLink(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ?? false
}

/** A repository can commit a link, and ledgers are written without a permission prompt. */
function refuseLinks(...paths: string[]): void {
  const link = paths.find(isLink)
  if (link) throw new Error(`Nothing was saved: ${link} is a symlink, and ledgers are never written through one.`)
}

async function keepVersion(ledgers: string, path: string): Promise<string> {
  const history = join(ledgers, ".history")
  const folder = join(history, basename(path))
  const ignore = join(history, ".gitignore")
  refuseLinks(history, folder, ignore)
  await mkdir(folder, { recursive: true })
  if (!existsSync(ignore)) await writeFile(ignore, "*\n", { flag: "a" })

  const numbers = (await readdir(folder)).flatMap((file) => /^\d+(?=\.md$)/.exec(file) ?? []).map(Number)
  const next = Math.max(0, ...numbers) + 1
  const kept = join(folder, `${next}.md`)
  await copyFile(path, kept)
  const expired = numbers.filter((number) => number <= next - VERSIONS_KEPT)
  await Promise.all(expired.map((number) => rm(join(folder, `${number}.md`), { force: true })))
  return kept
}
