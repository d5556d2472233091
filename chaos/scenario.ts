/** `moving` is just before the user's branch moves, and `moved` the instant when git moves it. */
export type Phase = "branching" | "working" | "checking" | "landing" | "moving" | "moved" | "finishing"

const anyPhase: Phase[] = ["branching", "working", "checking", "landing", "moving", "moved", "finishing"]

/** Git itself loses what is saved into a file in the instant when it replaces that file. */
const beforeMoving: Phase[] = ["branching", "working", "checking", "landing"]

/** How often each kind is drawn, and what it is aimed at. A restart costs as much as ten other faults. */
export const KINDS = {
  kill: { weight: 7, phases: anyPhase },
  abort: { weight: 10, phases: anyPhase },
  provider: { weight: 18, phases: ["working"] },
  "full-journal": { weight: 4, phases: anyPhase },
  "full-data": { weight: 4, phases: anyPhase },
  "full-then-kill": { weight: 2, phases: ["landing"] },
  commit: { weight: 10, phases: anyPhase },
  "commit-same-file": { weight: 6, phases: beforeMoving },
  edit: { weight: 9, phases: anyPhase },
  "edit-same-file": { weight: 5, phases: beforeMoving },
  switch: { weight: 9, phases: anyPhase },
  "index-lock": { weight: 8, phases: anyPhase },
  "ref-lock": { weight: 8, phases: anyPhase },
} satisfies Record<string, { weight: number; phases: Phase[] }>

export type Kind = keyof typeof KINDS

export type Fault = {
  kind: Kind
  /** It is thrown `delayMs` after the run enters this phase for the `nth` time, or at the first chance after that. */
  phase: Phase
  nth: number
  delayMs: number
  /** How long a lock is held or a disk stays full. */
  holdMs: number
  /** Chooses the error, the file or the lock. */
  variant: number
}

/** A task that appends `line` to `file`. */
export type Writer = { id: string; file: string; line: string; needs: string[]; isolate: boolean; daemon: boolean }

export type Scenario = {
  seed: number
  writers: Writer[]
  faults: Fault[]
  /** Whether the user commits their edits to the writers' files before resuming, or leaves them in the way. */
  clearsTheWay: boolean
}

export const WRITERS_FILES = ["a.txt", "b.txt", "c.txt", "d.txt", "e.txt"]
export const SHARED_FILE = "shared.txt"

/** Gives a whole number below the bound. */
type Dice = (bound: number) => number

export function scenarioOf(seed: number): Scenario {
  let rolls = 0
  const dice: Dice = (bound) => Number(Bun.hash.wyhash(`${seed} ${rolls++}`) % BigInt(bound))
  const writers = drawWriters(dice, seed)
  const faults = Array.from({ length: 10 + dice(7) }, () => drawFault(dice, writers.length - 1))
  return { seed, writers, faults, clearsTheWay: dice(2) === 0 }
}

export function choose<T>(options: T[], variant: number): T {
  return options[variant % options.length] as T
}

function drawWriters(dice: Dice, seed: number): Writer[] {
  const isolated = 3 + dice(3)
  const files = [...WRITERS_FILES.slice(0, isolated), SHARED_FILE]
  if (dice(2) === 0) files[1 + dice(isolated - 1)] = choose(files, 0)
  const withDaemon = dice(files.length)
  // The shared writer comes last, because a workspace would lack what it leaves uncommitted.
  return files.map((file, index) => ({
    id: `w${index}`,
    file,
    line: `w${index} of ${seed}`,
    needs: index > 0 && dice(2) === 0 ? [`w${dice(index)}`] : [],
    isolate: index < isolated,
    daemon: index === withDaemon,
  }))
}

function drawFault(dice: Dice, isolated: number): Fault {
  const urn = Object.entries(KINDS).flatMap(([kind, { weight }]) => Array<Kind>(weight).fill(kind as Kind))
  const kind = choose(urn, dice(urn.length))
  return {
    kind,
    phase: choose<Phase>(KINDS[kind].phases, dice(KINDS[kind].phases.length)),
    nth: 1 + dice(isolated),
    delayMs: dice(2) * dice(150),
    holdMs: 100 + dice(2500),
    variant: dice(60),
  }
}
