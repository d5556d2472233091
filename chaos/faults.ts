import type { Reply, Session } from "../harness/index.ts"
import { dropSpareLog } from "./journal.ts"
import { choose, type Fault, type Kind, type Scenario } from "./scenario.ts"
import type { Stage } from "./stage.ts"
import { addFile, COMMITTED_FILE, commit, EDITED_FILE, edit, switchBranch, takeLock, type User } from "./user.ts"
import type { Team } from "./writers.ts"

/** How long a landing gets to move the user's branch on a full disk. One that rightly waits for space never will. */
const LANDING_MS = 8000

const soon = { "retry-after-ms": "1" }

const PROVIDER_ERRORS: Reply[] = [
  { error: { status: 400 } },
  { error: { status: 401 } },
  { error: { status: 429, headers: soon } },
  { error: { status: 503, headers: soon } },
  { text: "Half a", broken: true },
  { reasoning: "Thinking, with no answer." },
]

const REF_LOCKS = ["refs/heads/main.lock", "refs/heads/main.lock", "HEAD.lock", "packed-refs.lock"]

/** One message to the orchestrator, which starts or resumes the run. */
export type Turn = { session: Session; over: Promise<unknown>; cutBy?: "kill" | "abort" }

export type Target = { stage: Stage; scenario: Scenario; user: User; team: Team; turn: Turn }

/** Resolves once the fault has passed: with false when it could not be thrown. */
type Throw = (target: Target, fault: Fault) => boolean | Promise<boolean>

export const THROWS: Record<Kind, Throw> = {
  kill,

  async abort({ turn }) {
    turn.cutBy = "abort"
    await turn.session.abort()
    return true
  },

  async provider({ team, turn }, { variant }) {
    const served = Promise.withResolvers<void>()
    const mishap = (): Reply => {
      team.mishaps.delete(mishap)
      served.resolve()
      return choose(PROVIDER_ERRORS, variant)
    }
    team.mishaps.add(mishap)
    await Promise.race([served.promise, turn.over])
    return !team.mishaps.delete(mishap)
  },

  "full-journal": ({ stage, turn }, { holdMs }) => hold(fillJournal(stage), turn, holdMs),

  async "full-data"({ stage, turn }, { holdMs }) {
    using _workspaces = stage.disks?.data.fill()
    return await hold(fillJournal(stage), turn, holdMs)
  },

  async "full-then-kill"(target) {
    const { stage, turn } = target
    using full = fillJournal(stage)
    if (!full) return false
    const tip = (): string => stage.app.git("rev-parse", "main")
    const [before, deadline] = [tip(), Date.now() + LANDING_MS]
    let waiting = true
    while (waiting && tip() === before && Date.now() < deadline) waiting = await outlasts(turn, 100)
    return await kill(target)
  },

  commit: (target) => editAndCommit(target, COMMITTED_FILE),
  "commit-same-file": (target, fault) => editAndCommit(target, contestedFile(target, fault)),

  edit({ stage, user }, { variant }) {
    const how = choose(["tracked", "untracked", "staged"], variant)
    if (how === "tracked") edit(stage.app, user, EDITED_FILE)
    else addFile(stage.app, user, { staged: how === "staged" })
    return true
  },

  "edit-same-file"(target, fault) {
    edit(target.stage.app, target.user, contestedFile(target, fault))
    return true
  },

  switch: ({ stage, user }) => switchBranch(stage.app, user),
  "index-lock": ({ stage, user, turn }, { holdMs }) => hold(takeLock(stage.app, user, "index.lock"), turn, holdMs),
  "ref-lock": ({ stage, user, turn }, { holdMs, variant }) =>
    hold(takeLock(stage.app, user, choose(REF_LOCKS, variant)), turn, holdMs),
}

async function kill({ stage, turn }: Target): Promise<boolean> {
  turn.cutBy = "kill"
  await stage.kill()
  return true
}

function fillJournal(stage: Stage): Disposable | undefined {
  if (stage.disks) dropSpareLog(stage)
  return stage.disks?.journal.fill()
}

async function hold(obstacle: Disposable | undefined, turn: Turn, ms: number): Promise<boolean> {
  using held = obstacle
  if (held) await outlasts(turn, ms)
  return held !== undefined
}

/** Waits this long, or gives false as soon as the turn is over. */
function outlasts(turn: Turn, ms: number): Promise<boolean> {
  return Promise.race([turn.over.then(() => false), Bun.sleep(ms).then(() => true)])
}

function editAndCommit({ stage, user }: Target, file: string): boolean {
  edit(stage.app, user, file)
  return commit(stage.app, user, file)
}

function contestedFile({ scenario }: Target, { variant }: Fault): string {
  const isolated = scenario.writers.filter(({ isolate }) => isolate)
  return choose(isolated, variant).file
}
