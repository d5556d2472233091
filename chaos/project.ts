// The project of a scenario: what it starts with, and how to read it back.
import { chmodSync, readFileSync, statSync } from "node:fs"
import { join } from "node:path"
import type { Sandbox } from "../harness/index.ts"
import { WRITERS_FILES, type Writer } from "./scenario.ts"

export const COMMITTED_FILE = "log.txt"
export const NOTES_FILE = "notes.txt"
export const BROKEN_FILE = "broken.txt"
export const HIDDEN_FILE = "hidden.js"
export const OWN_BRANCH = "result"

/** A writer adds this many files, so that a kill can fall among them. */
export const PARTS = 10

/** Refuses flawed work, and lists the writers' lines of each tree that it passes. */
export const GATE = `! ls ${BROKEN_FILE} && echo $(grep -h '^w[0-9] of' ?.txt | tr -d '\\r' | sort) >> "$TMPDIR/passed"`

export function gateLogOf({ env }: Sandbox): string {
  return join(env.TMPDIR as string, "passed")
}

/** Writers change the top and the user the end, far enough apart to merge. */
const START = "1\n2\n3\n4\n5\n"

export const FIRST_FILES = {
  ".gitattributes": "*.txt text=auto\n",
  ...Object.fromEntries([...WRITERS_FILES, COMMITTED_FILE, NOTES_FILE].map((file) => [file, START])),
  ...Object.fromEntries(WRITERS_FILES.map((_, index) => [oldFileOf(`w${index}`), "old\n"])),
}

/** The text of each file in one place, by its path. */
export type Files = Map<string, string>

/** The file that a writer deletes. */
export function oldFileOf(writer: string): string {
  return `${writer}.old`
}

export function partsOf({ id }: Writer): string[] {
  return Array.from({ length: PARTS }, (_, index) => `${id}/${index}`)
}

function copiesOf(line: string, text = ""): number {
  return text.split(/\r?\n/).filter((each) => each === line).length
}

export function shareOf(writer: Writer, files: Files): "all" | "part" | "none" {
  const { id, file, line } = writer
  const counts = [file, ...partsOf(writer)].map((path) => copiesOf(line, files.get(path)))
  counts.push(files.has(oldFileOf(id)) ? 0 : 1)
  return counts.every((count) => count === 1) ? "all" : counts.some(Boolean) ? "part" : "none"
}

export function workingFiles({ project }: Sandbox): Files {
  const paths = ["*", "{*,.opencode*}/**"].flatMap((glob) => [
    ...new Bun.Glob(glob).scanSync({ cwd: project, dot: true }),
  ])
  return new Map(
    paths.flatMap((path) => (path.startsWith(".git/") ? [] : [[path, readFileSync(join(project, path), "latin1")]])),
  )
}

/** Those of a revision, or with `--cached` of the index. */
export function filesAt(app: Sandbox, revision: string): Files {
  const files: Files = new Map()
  for (const row of tryGit(app, "grep", "-a", "-z", "-e", "", revision, "--")?.split("\n").filter(Boolean) ?? []) {
    const [name = "", line] = row.split("\0")
    const path = name.replace(`${revision}:`, "")
    files.set(path, `${files.get(path) ?? ""}${line}\n`)
  }
  return files
}

export function modeOf({ project }: Sandbox, file: string): number {
  return statSync(join(project, file)).mode & 0o777
}

export function makePrivate({ project }: Sandbox, file: string): void {
  chmodSync(join(project, file), 0o600)
}

/** What git printed, or undefined when it failed. */
export function tryGit({ project, env }: Sandbox, ...args: string[]): string | undefined {
  const { success, stdout } = Bun.spawnSync(["git", ...args], { cwd: project, env })
  return success ? stdout.toString() : undefined
}
