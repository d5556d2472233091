// Whether a command runs in the system's sandbox, and what is said about that.
import refusedText from "../../rules/tasks/write-refused.md" with { type: "text" }
import type { App } from "../app.ts"
import { fill } from "../base/template.ts"
import { type Lease, leaseHolding } from "../workspace/leases.ts"
import { type Bounds, boundsOf, openFolders } from "../workspace/sandbox/bounds.ts"
import { type LiveRun, record } from "./live.ts"

/** How programs word the kernel's refusal. A server's, as in "Permission denied (publickey)", is none. */
const REFUSED = /permission denied(?! \(publickey)|operation not permitted|\bEACCES\b|\bEPERM\b|AccessDeniedException/i

const known = new WeakMap<LiveRun | Lease, Promise<Bounds>>()

/** Looked up once for each run, since it takes a search of the checkout. */
export function boundsFor({ project }: App, owner: LiveRun | Lease): Promise<Bounds> {
  const bounds = known.get(owner) ?? boundsOf(project)
  known.set(owner, bounds)
  bounds.catch(() => known.delete(owner))
  return bounds
}

/** Undefined outside a workspace, and where there is no sandbox. */
export async function launcherAt(app: App, directory: string, live?: LiveRun): Promise<string | undefined> {
  const lease = leaseHolding(directory)
  if (!lease || !(await isSandboxOn(app, live))) return undefined
  const { launcherFor } = await import("../workspace/sandbox/launcher.ts")
  const { checkouts, others } = await boundsFor(app, live ?? lease)
  return launcherFor([...checkouts, ...others], await openFolders(lease))
}

/** A run that goes without it says so, unless that is the user's choice. */
export async function isSandboxOn(app: App, live?: LiveRun): Promise<boolean> {
  const { sandbox } = app.config()
  if (sandbox === false) return false
  const problem =
    process.platform === "darwin" && !sandbox
      ? 'on macOS it takes "sandbox": true'
      : await (await import("../workspace/sandbox/launcher.ts")).sandboxProblem()
  if (problem === undefined) return true
  const notice = `Commands ran without a sandbox (${problem}), so a script could have written to your own files. "sandbox": false in your config ends this notice.`
  if (live && live.run.endedAt === undefined && !live.run.notices.includes(notice))
    record(live, { type: "advised", notices: [notice] })
  return false
}

/** Where to write instead, if this output of a confined command may be the sandbox's refusal. */
export function refusalHints(directory: string, output: string): string[] {
  const lease = leaseHolding(directory)
  return lease && REFUSED.test(output) ? [fill(refusedText, { copy: lease.directory })] : []
}
