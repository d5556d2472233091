// The system's sandbox, as a script for `sh` that runs its arguments: Landlock on Linux, and Seatbelt on macOS.
import { existsSync } from "node:fs"
import { mkdir, mkdtemp, realpath, rm } from "node:fs/promises"
import { tmpdir } from "node:os"
import { dirname, join } from "node:path"
import { launcherPath } from "@deepseek-ai/node-addon-system/landlock-run"
import { messageOf } from "../../base/errors.ts"
import { isInside } from "../../base/paths.ts"
import { runShell } from "../../base/shell.ts"
import { asShellText } from "../../base/shell-syntax.ts"
import { foldersUp, topmost } from "../paths.ts"
import { cacheFolders, innerTemporaryFolder } from "./caches.ts"

const PROBE_TIMEOUT_MS = 60_000

/** Before Linux 5.19, Landlock lets no file move or be linked between folders, which breaks most tools. */
const PROBE =
  "mkdir open/a open/b && : > open/a/file && ln open/a/file open/b/file && { ! mkdir closed/a 2>/dev/null; }"

let probed: Promise<string | undefined> | undefined

/** Gives the script under which all may be written but the real paths that are `closed`, and within those the `open`. */
export async function launcherFor(closed: string[], open: string[]): Promise<string> {
  const tops = topmost(closed)
  // A cache that holds something closed is open as far as any other folder is.
  const caches = (await cacheFolders()).filter((cache) => !closed.some((path) => isInside(cache, path)))
  // A home folder under git holds the caches too.
  const within = caches.filter((cache) => tops.some((top) => isInside(top, cache)))
  if (process.platform === "darwin") return seatbelt(tops, [...open, ...within])

  // Landlock lets nothing new be made directly in a folder above a closed one, such as the home folder.
  const above = [...new Set(tops.flatMap((path) => foldersUp(dirname(path))))]
  const missing = caches.filter((cache) => above.includes(foldersUp(cache).find(existsSync) ?? ""))
  await Promise.allSettled(missing.map((cache) => mkdir(cache, { recursive: true })))
  const temporary = above.includes(await realpath(tmpdir())) ? moveTemporaryFiles(innerTemporaryFolder()) : ""
  return temporary + landlock(tops, above, [...open, ...within.filter(existsSync)])
}

/** Why commands cannot be confined on this machine, or undefined when they can. It is tried once. */
export function sandboxProblem(): Promise<string | undefined> {
  probed ??= probe().catch(messageOf)
  return probed
}

async function probe(): Promise<string | undefined> {
  if (process.platform !== "linux" && process.platform !== "darwin") return "this system has none"
  const directory = await realpath(await mkdtemp(join(tmpdir(), "opencode-ultra-")))
  await using cleanup = new AsyncDisposableStack()
  cleanup.defer(() => rm(directory, { recursive: true, force: true }))
  const [closed, open] = [join(directory, "closed"), join(directory, "open")]
  await Promise.all([mkdir(closed), mkdir(open)])
  const launcher = process.platform === "darwin" ? seatbelt([directory], [open]) : landlock([], ["/dev"], [open])
  const { passed, output } = await runShell(PROBE, { directory, launcher, timeoutMs: PROBE_TIMEOUT_MS })
  return passed ? undefined : output.split("\n")[0]
}

/**
 * Landlock only grants, so all but `closed` is spelled as what lies beside the way there. A link would grant its
 * target. The list is made at each start, and again if an entry has gone before the launcher could open it. What the
 * launcher itself prints is held back, since on most kernels it remarks on their age.
 */
function landlock(closed: string[], above: string[], open: string[]): string {
  const entries = above.flatMap((folder) => ["*", ".[!.]*", "..?*"].map((glob) => quoted(join(folder, "/")) + glob))
  return `IFS='
'
grants() {
  set +f
  for entry in ${entries.join(" ")}; do
    case $entry in ${['*"$IFS"*', ...[...closed, ...above].map(quoted)].join("|")}) continue ;; esac
    [ ! -L "$entry" ] && { [ -d "$entry" ] || [ -f "$entry" ] || [ -c "$entry" ]; } && printf '%s\\n' --rw "$entry"
  done
}
set -f
for _ in 1 2 3 4 5 6 7 8; do
  { launcher_said=$(${quoted(launcherPath())} --ro / ${open.map((path) => `--rw ${quoted(path)}`).join(" ")} $(grants) -- \\
    /bin/sh -c 'exec "$@" >&3 2>&4 3>&- 4>&-' sh "$@" 2>&1); } 3>&1 4>&2
  launcher_status=$?
  case $launcher_said in *"cannot open rule path"*) ;; *) break ;; esac
done
case $launcher_said in "" | *"partial enforcement"*) ;; *) echo "$launcher_said" >&2 ;; esac
exit $launcher_status`
}

/** The later of two rules wins. */
function seatbelt(closed: string[], open: string[]): string {
  const rule = (action: string, paths: string[]): string =>
    `(${action} file-write* ${paths.map((path) => `(subpath ${JSON.stringify(path)})`).join(" ")})`
  const profile = ["(version 1) (allow default)", rule("deny", closed), rule("allow", open)].join(" ")
  return `exec /usr/bin/sandbox-exec -p ${quoted(profile)} "$@"`
}

/** Java does not read `TMPDIR`. */
function moveTemporaryFiles(folder: string): string {
  return `export TMPDIR=${quoted(folder)} JAVA_TOOL_OPTIONS=${quoted(`-Djava.io.tmpdir="${folder}"`)}"\${JAVA_TOOL_OPTIONS:+ $JAVA_TOOL_OPTIONS}"\n`
}

function quoted(text: string): string {
  return asShellText(text, "")
}
