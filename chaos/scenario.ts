import { LAND_MODES, type LandMode } from "../src/run/events.ts"

/** `moving` is when a move of the user's files or branch begins, and `replacing` when a file of theirs changes in it. */
export type Phase = "starting" | "working" | "checking" | "merging" | "finishing" | "moving" | "replacing"

const beforeMoving: Phase[] = ["starting", "working", "checking", "merging", "finishing"]
const inMove: Phase[] = ["moving", "replacing"]
/** A hand-over is one moment of a run, and the one that matters most. */
const anyPhase: Phase[] = [...beforeMoving, ...inMove, ...inMove]

/** How often each kind is drawn, and what it is aimed at. A restart costs as much as ten other faults. */
export const KINDS = {
  kill: { weight: 10, phases: anyPhase },
  abort: { weight: 8, phases: anyPhase },
  provider: { weight: 12, phases: ["working"] },
  "full-journal": { weight: 4, phases: anyPhase },
  "full-data": { weight: 5, phases: anyPhase },
  "full-checkout": { weight: 6, phases: ["finishing", ...inMove] },
  "full-then-kill": { weight: 2, phases: inMove },
  commit: { weight: 10, phases: anyPhase },
  stage: { weight: 8, phases: anyPhase },
  save: { weight: 10, phases: inMove },
  clash: { weight: 5, phases: beforeMoving },
  switch: { weight: 8, phases: anyPhase },
  "index-lock": { weight: 6, phases: anyPhase },
  "ref-lock": { weight: 6, phases: anyPhase },
} satisfies Record<string, { weight: number; phases: Phase[] }>

export type Kind = keyof typeof KINDS

const AT_COMMANDS: Kind[] = ["kill", "kill", "kill", "full-checkout", "full-data", "full-journal", "save", "index-lock"]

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

/**
 * A task that puts `line` at the top of `file`. With a `flaw`, its work passes its own check, and breaks the gate or,
 * if that is `hidden`, a reviewer's proof. It mends any but a `lasting` one when it is told.
 */
export type Writer = {
  id: string
  file: string
  line: string
  needs: string[]
  daemon: boolean
  flaw?: "mended" | "lasting" | "hidden"
}

export type Command = "undo" | "apply"

export type Scenario = {
  seed: number
  land: LandMode
  writers: Writer[]
  /** For the run, and then for each command in turn. */
  faults: Record<"run" | Command, Fault[]>
  /** Whether the user takes back their uncommitted clashes with the writers before resuming, or leaves them in the way. */
  clearsTheWay: boolean
}

export const WRITERS_FILES = ["a.txt", "b.txt", "c.txt", "d.txt"]

/** Gives a whole number below the bound. */
type Dice = (bound: number) => number

export function scenarioOf(seed: number): Scenario {
  let rolls = 0
  const dice: Dice = (bound) => Number(Bun.hash.wyhash(`${seed} ${rolls++}`) % BigInt(bound))
  const land = choose([...LAND_MODES], seed)
  const writers = drawWriters(dice, seed)
  const urn = Object.entries(KINDS).flatMap(([kind, { weight }]) => Array<Kind>(weight).fill(kind as Kind))
  const draw = (count: number, kinds: Kind[], only?: Phase[]): Fault[] =>
    Array.from({ length: count }, () => {
      const kind = choose(kinds, dice(kinds.length))
      const phases: Phase[] = only ?? KINDS[kind].phases
      const phase = choose(phases, dice(phases.length))
      // A run's own branch is all that moves.
      return drawFault(dice, kind, land === "branch" && phase === "replacing" ? "moving" : phase, writers.length)
    })
  const faults = {
    run: draw(8 + dice(6), urn),
    undo: draw(3, AT_COMMANDS, inMove),
    apply: draw(2, AT_COMMANDS, inMove),
  }
  return { seed, land, writers, faults, clearsTheWay: dice(3) > 0 }
}

export function choose<T>(options: T[], variant: number): T {
  return options[variant % options.length] as T
}

function drawWriters(dice: Dice, seed: number): Writer[] {
  const files = WRITERS_FILES.slice(0, 3 + dice(2))
  if (dice(3) === 0) files[1 + dice(files.length - 1)] = choose(files, 0)
  const [withDaemon, flawed] = [dice(files.length), dice(files.length + 2)]
  return files.map((file, index) => ({
    id: `w${index}`,
    file,
    line: `w${index} of ${seed}`,
    needs: index > 0 && dice(3) === 0 ? [`w${dice(index)}`] : [],
    daemon: index === withDaemon,
    flaw: index === flawed ? choose(["mended", "hidden", "hidden", "lasting"] as Writer["flaw"][], dice(4)) : undefined,
  }))
}

function drawFault(dice: Dice, kind: Kind, phase: Phase, writers: number): Fault {
  return {
    kind,
    phase,
    nth: phase === "moving" ? 1 : 1 + dice(writers),
    delayMs: dice(2) * dice(inMove.includes(phase) ? 30 : 150),
    holdMs: 100 + dice(2000),
    variant: dice(60),
  }
}
