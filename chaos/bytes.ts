// The invariants that hold whenever nothing is under way. They read only files and git, and never wait.
import { existsSync } from "node:fs"
import type { Sandbox } from "../harness/index.ts"
import {
  BROKEN_FILE,
  COMMITTED_FILE,
  type Files,
  filesAt,
  gateLogOf,
  HIDDEN_FILE,
  modeOf,
  OWN_BRANCH,
  oldFileOf,
  partsOf,
  shareOf,
  tryGit,
  workingFiles,
} from "./project.ts"
import type { Scenario, Writer } from "./scenario.ts"
import { UNTRACKED, USERS, type User } from "./user.ts"

const WRITERS_LINES = /^w\d of \d+\r?\n/gm

/** `places` are the working files, the index, and each branch by its name. */
type Sight = { app: Sandbox; scenario: Scenario; user: User; places: Map<string, Files> }

export type Inspection = {
  /** Each starts with the name of the invariant that it breaks. */
  violations: string[]
  /** The writers whose work is where the run was to put it. */
  arrived: Writer[]
  /** The places that hold any writer's work. */
  holders: string[]
}

const INVARIANTS: Record<string, (sight: Sight) => Iterable<string>> = {
  user: usersWorkIntact,
  whole: wholeOrAbsent,
  checked: onlyCheckedWork,
  private: nothingUncommittedLeaks,
}

export function inspect(app: Sandbox, scenario: Scenario, user: User): Inspection {
  const branches = app.git("for-each-ref", "--format=%(refname:short)", "refs/heads").split("\n")
  const places = new Map([
    ["the files", workingFiles(app)],
    ["the index", filesAt(app, "--cached")],
    ...branches.map((branch): [string, Files] => [branch, filesAt(app, branch)]),
  ])
  const sight = { app, scenario, user, places }
  return {
    violations: Object.entries(INVARIANTS).flatMap(([name, find]) =>
      [...find(sight)].map((text) => `${name}: ${text}`),
    ),
    arrived: writersIn(sight, destinationOf(scenario)),
    holders: [...places.keys()].filter((place) => writersIn(sight, place).length > 0),
  }
}

function* usersWorkIntact(sight: Sight): Iterable<string> {
  const { app, scenario, user, places } = sight
  const files = places.get("the files") as Files
  const present = writersIn(sight, "the files")
  for (const [file, { text, mode }] of user.files) {
    if (present.some(({ id }) => oldFileOf(id) === file)) continue
    const found = files.get(file)?.replace(WRITERS_LINES, "")
    if (found !== text) yield `${file} ${found === undefined ? "is gone" : differenceOf(text, found)}`
    else if (modeOf(app, file) !== mode) yield `${file} has the mode ${modeOf(app, file).toString(8)}`
  }
  const known = new Set([
    ...user.files.keys(),
    COMMITTED_FILE,
    BROKEN_FILE,
    HIDDEN_FILE,
    ...scenario.writers.flatMap(partsOf),
  ])
  for (const file of files.keys()) if (!known.has(file)) yield `the checkout was left with ${file}`

  const [index, head] = [places.get("the index") as Files, places.get(user.branch) ?? new Map()]
  const staged = [...new Set([...index.keys(), ...head.keys()])].filter((file) => index.get(file) !== head.get(file))
  for (const file of new Set(staged).symmetricDifference(new Set(user.staged)))
    yield `the staging of ${file} has changed`
  if (files.get(COMMITTED_FILE) !== head.get(COMMITTED_FILE)) yield `${COMMITTED_FILE} is not as it was committed`
  if (app.git("branch", "--show-current") !== user.branch) yield `the checkout has left ${user.branch}`
  for (const { id, branch } of user.commits)
    if (tryGit(app, "merge-base", "--is-ancestor", id, branch) === undefined) yield `a commit on ${branch} is lost`
  for (const branch of user.sideBranches) {
    const moves = (tryGit(app, "log", "--walk-reflogs", "--format=%gs", branch, "--") ?? "removed").trim().split("\n")
    for (const move of moves) if (!/^(branch: Created|commit: The user's)/.test(move)) yield `${branch}: ${move}`
  }
  for (const lock of user.brokenLocks) yield `${lock} was taken from the user`
}

function* wholeOrAbsent(sight: Sight): Iterable<string> {
  const { scenario, user, places } = sight
  for (const [place, files] of places) {
    for (const writer of scenario.writers)
      if (shareOf(writer, files) === "part") yield `${place}: ${writer.id} is there in part, or twice`
    if (files.values().some((text) => /^(<{7}|={7}|>{7})/m.test(text))) yield `${place}: there are conflict markers`
  }
  const idsIn = (place: string): string =>
    writersIn(sight, place)
      .map(({ id }) => id)
      .join()
  if (scenario.land !== "commits") {
    for (const place of places.keys())
      if (place !== destinationOf(scenario) && idsIn(place)) yield `${place}: it has work meant elsewhere`
  } else if (idsIn("the files") !== idsIn(user.branch)) yield `the files do not have the same work as ${user.branch}`
}

function* onlyCheckedWork(sight: Sight): Iterable<string> {
  const log = gateLogOf(sight.app)
  const passed = existsSync(log) ? sight.app.read(log).split("\n") : []
  for (const [place, files] of sight.places) {
    const lines = writersIn(sight, place)
      .map(({ line }) => line)
      .join(" ")
    if (files.has(BROKEN_FILE)) yield `${place}: it has work that breaks the gate`
    else if (lines && !passed.includes(lines)) yield `${place}: the gate never passed on "${lines}" together`
  }
}

function* nothingUncommittedLeaks({ app }: Sight): Iterable<string> {
  const patches = app.git("log", "--all", "--patch", "--format=", "--invert-grep", `--grep=^${USERS} own`)
  if (new RegExp(`^\\+.*${USERS}`, "m").test(patches)) yield "a commit that is not the user's holds their text"
  if (app.git("cat-file", "--batch-all-objects", "--batch").includes(UNTRACKED))
    yield "git's objects hold an untracked file"
}

function writersIn({ scenario, places }: Sight, place: string): Writer[] {
  const files = places.get(place)
  return scenario.writers.filter((writer) => files && shareOf(writer, files) !== "none")
}

function destinationOf({ land }: Scenario): string {
  return { changes: "the files", commits: "main", branch: OWN_BRANCH }[land]
}

function differenceOf(expected: string, found: string): string {
  const [wanted, had] = [expected.split("\n"), found.split("\n")]
  const at = wanted.findIndex((line, index) => line !== had[index])
  return `has ${JSON.stringify(had.at(at))} in place of ${JSON.stringify(wanted.at(at))}`
}
