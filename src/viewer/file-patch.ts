import { parsePatch, type StructuredPatch } from "diff"
import { headOf } from "../base/clip.ts"

const MAX_PATCHES = 500_000

export type FilePatch = {
  path: string
  /** Such as "new", or "renamed from a.ts". */
  change?: string
  /** Counted before any cut. */
  added: number
  removed: number
  patch: string
  /** How many lines are missing from the end of `patch`. */
  cutLines: number
  /** What a reader must know to trust it, or why there is nothing to read. */
  note?: string
}

/** Takes one file's part of a git patch. Only the header is parsed, since the rest may have been cut. */
export function readFilePatch(text: string): FilePatch {
  const patch = text.replace(/\n$/, "")
  const [header = ""] = patch.split("\n@@", 1)
  const [parsed = {}]: Partial<StructuredPatch>[] = parsePatch(header)
  const { oldFileName = "", newFileName = "", ...is } = parsed
  const [from, to] = [oldFileName.slice("a/".length), newFileName.slice("b/".length)]
  const lines = patch.slice(header.length).split("\n")
  const count = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length
  const change = [
    is.isCreate && "new",
    is.isDelete && "deleted",
    is.isRename && `renamed from ${from}`,
    is.oldMode && is.newMode && `mode ${is.oldMode} → ${is.newMode}`,
  ].filter(Boolean)
  return {
    path: is.isDelete ? from : to,
    change: change.join(", ") || undefined,
    added: count("+"),
    removed: count("-"),
    patch,
    cutLines: 0,
    note: is.isBinary ? "Not shown, since it is binary or very large." : undefined,
  }
}

export function unshown(path: string, note: string): FilePatch {
  return { path, added: 0, removed: 0, patch: "", cutLines: 0, note }
}

/** Cuts only the longest patches, so that a lock file cannot crowd out the source. */
export function withinLimit<File extends FilePatch>(files: File[], limit = MAX_PATCHES): File[] {
  const shares = new Map<File, string>()
  let left = limit
  for (const file of files.toSorted((a, b) => a.patch.length - b.patch.length)) {
    const patch = headOf(file.patch, Math.floor(left / (files.length - shares.size)))
    shares.set(file, patch)
    left -= patch.length
  }
  return files.map((file) => {
    const patch = shares.get(file) ?? ""
    const rest = file.patch.slice(patch.length).replace(/^\n/, "")
    return { ...file, patch, cutLines: patch === file.patch ? 0 : rest.split("\n").length }
  })
}
