import { commitOf, type GitOptions, gitList } from "../../git/git.ts"
import { changedPaths } from "../../git/trees.ts"
import { records } from "../../journal/records.ts"
import { lately } from "../findings.ts"
import { headOf } from "../head.ts"
import { atCommit, onDisk } from "./files.ts"
import { signatureOf } from "./markers.ts"
import type { Change, Copy, Marker, Outdated } from "./types.ts"

type Kind = "install" | "build"

/** A commit, and the folder of objects that holds it where the repository does not. */
type Source = { commit: string; objects?: string }

/** The user's install or build is still the one for `commit`, for as long as its markers have this signature. */
type Baseline = Source & { markers: Marker[]; signature: string }

const stored = records<Baseline>("baselines.v1")

const HEAD_LINE = "# branch.oid "
/** In `git status --porcelain=v2`, what precedes the path of a changed or an unmerged file. */
const STATUS_FIELDS = /^(1( \S+){7}|u( \S+){9}) /

/**
 * Asks `find` what the workspace's HEAD leaves outdated. An install or a build is taken to be for the checkout's files
 * as they are, unless a landing has moved those on since it was made.
 */
export async function outdatedIn<T extends Outdated>(
  { checkout, directory, findings }: Copy,
  kind: Kind,
  find: (change: Change) => Promise<T[]>,
): Promise<T[]> {
  const [{ head, edited }, behind, own = "HEAD"] = await Promise.all([
    lately(findings, "status", () => checkoutState(checkout)),
    leftBehind(checkout, kind),
    headOf(directory),
  ])
  const found: T[] = []
  const sources = new Map(behind.values().map((source) => [source.commit, source]))
  for (const commit of [undefined, ...sources.keys()]) {
    const options = commit ? reading(sources.get(commit) as Source) : undefined
    const from = commit ?? head
    const changed = from === own ? [] : lately(findings, from + own, () => changedPaths(directory, from, own, options))
    const paths = [...new Set([...(await changed), ...edited])]
    const before = commit ? atCommit(checkout, commit, options) : onDisk(checkout)
    const outdated = await find({ paths, before, after: onDisk(directory) })
    found.push(...outdated.filter(({ id }) => behind.get(id)?.commit === commit))
  }
  return found
}

/** Notes that these are for `commit`, except those that an earlier landing had already left behind. */
export async function keepBaselines(checkout: string, kind: Kind, outdated: Outdated[], source: Source): Promise<void> {
  // With nothing to watch, a record would never lapse.
  for (const { id, markers } of outdated.filter((each) => each.markers.length > 0)) {
    const key = prefixOf(checkout, kind) + id
    const earlier = stored.get(key)
    if (earlier && (await stillHolds(checkout, earlier))) continue
    stored.put(key, { ...source, markers, signature: await signatureOf(markers) })
  }
}

/** The commit that each is still for, by id. */
async function leftBehind(checkout: string, kind: Kind): Promise<Map<string, Source>> {
  const prefix = prefixOf(checkout, kind)
  const behind = new Map<string, Source>()
  for (const { key, value } of stored.list(prefix)) {
    if (await stillHolds(checkout, value)) behind.set(key.slice(prefix.length), value)
    else stored.update(key, (current) => (Bun.deepEquals(current, value) ? undefined : current))
  }
  return behind
}

async function stillHolds(checkout: string, baseline: Baseline): Promise<boolean> {
  const { commit, markers, signature } = baseline
  return (
    (await signatureOf(markers)) === signature && (await commitOf(checkout, commit, reading(baseline))) !== undefined
  )
}

function reading({ objects }: Source): GitOptions {
  return objects ? { env: { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(objects) } } : {}
}

function prefixOf(checkout: string, kind: Kind): string {
  return `${checkout}\n${kind}\n`
}

async function checkoutState(checkout: string): Promise<{ head: string; edited: string[] }> {
  const quick = ["--no-ahead-behind", "--no-renames", "--untracked-files=no", "--ignore-submodules=dirty"]
  const lines = await gitList(checkout, ["status", "--porcelain=v2", "--branch", "-z", ...quick])
  return {
    head: lines.find((line) => line.startsWith(HEAD_LINE))?.slice(HEAD_LINE.length) ?? "HEAD",
    edited: lines.filter((line) => STATUS_FIELDS.test(line)).map((line) => line.replace(STATUS_FIELDS, "")),
  }
}
