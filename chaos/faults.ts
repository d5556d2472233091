import type { Reply } from "../harness/index.ts"
import { codeOf } from "../src/base/errors.ts"
import { dropSpareLog } from "./journal.ts"
import { choose, type Fault, type Kind, type Scenario } from "./scenario.ts"
import type { Stage } from "./stage.ts"
import { clash, commitLine, stageFile, switchBranch, takeLock, type, type User } from "./user.ts"
import type { Team } from "./writers.ts"

/** How long a hand-over gets to end on a full disk. */
const MOVE_MS = 1500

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

/** One message to the orchestrator, which starts or resumes the run, or one command of the user's. */
export type Turn = { pid: number; over: Promise<unknown>; kill(): unknown; abort(): unknown; cutBy?: "kill" | "abort" }

export type Target = { stage: Stage; scenario: Scenario; user: User; team: Team; turn: Turn }

/** Resolves once the fault has passed: with false when it could not be thrown. */
type Throw = (target: Target, fault: Fault) => boolean | Promise<boolean>

export const THROWS: Record<Kind, Throw> = {
  kill: ({ turn }) => cut(turn, "kill"),
  abort: ({ turn }) => cut(turn, "abort"),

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

  "full-journal": (target, { holdMs }) => hold(fill(target, "journal"), target.turn, holdMs),
  "full-data": (target, { holdMs }) => hold(fill(target, "journal", "data"), target.turn, holdMs),
  "full-checkout": (target, { holdMs }) => hold(fill(target, "checkout"), target.turn, holdMs),

  async "full-then-kill"(target) {
    using full = fill(target, "journal")
    if (!full) return false
    await outlasts(target.turn, MOVE_MS)
    return await cut(target.turn, "kill")
  },

  save(target, fault) {
    type(target.stage.app, target.user, contestedFile(target, fault))
    return true
  },

  commit: withRoom(({ stage, user }) => commitLine(stage.app, user)),
  stage: withRoom(({ stage, user }) => stageFile(stage.app, user)),
  clash: withRoom((target, fault) =>
    clash(target.stage.app, target.user, contestedFile(target, fault), fault.variant >= 30),
  ),
  switch: withRoom(({ stage, user }) => switchBranch(stage.app, user)),
  "index-lock": withRoom(({ stage, user, turn }, { holdMs }) =>
    hold(takeLock(stage.app, user, "index.lock"), turn, holdMs),
  ),
  "ref-lock": withRoom(({ stage, user, turn }, { holdMs, variant }) =>
    hold(takeLock(stage.app, user, choose(REF_LOCKS, variant)), turn, holdMs),
  ),
}

/** What the user's own editor and git do on a full disk is not under test. */
function withRoom(act: Throw): Throw {
  return (target, fault) => !target.stage.disks?.checkout.isFull() && act(target, fault)
}

async function cut(turn: Turn, how: "kill" | "abort"): Promise<boolean> {
  turn.cutBy = how
  await turn[how]()
  return true
}

/** Filling takes longer than a move does, so the process waits meanwhile. */
function fill({ stage, turn }: Target, ...names: (keyof NonNullable<Stage["disks"]>)[]): Disposable | undefined {
  if (!stage.disks) return undefined
  if (names.includes("journal")) dropSpareLog(stage)
  const full = new DisposableStack()
  if (!signal(turn.pid, "SIGSTOP")) return undefined
  try {
    for (const name of names) full.use(stage.disks[name].fill())
  } finally {
    signal(turn.pid, "SIGCONT")
  }
  return full
}

/** False when the process has ended. */
function signal(pid: number, name: "SIGSTOP" | "SIGCONT"): boolean {
  try {
    return process.kill(pid, name)
  } catch (error) {
    if (codeOf(error) === "ESRCH") return false
    throw error
  }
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

function contestedFile({ scenario }: Target, { variant }: Fault): string {
  return choose(scenario.writers, variant).file
}
