import { tryGit } from "../git/git.ts"
import type { Trees } from "../git/trees.ts"
import type { CheckResult } from "../run/events.ts"

const PROGRAM = /(?:^|: )([\w.+-]+): (?:command )?not found$|^'([\w.+-]+)' is not recognized as an internal/m
const SCRIPT =
  /(?:Missing script: |(?:Script|Command) not found |Couldn't find a script named |No rule to make target )["'`]?([\w:-]+)["'`]?\.?(?:\s+Stop\.)?$/im
const PACKAGE = /Cannot find (?:module|package) ['"]((?:@[\w.-]+\/)?\w[\w.-]*)|No module named '?(\w+)'?$/m
const MANIFESTS = ["package.json", "pyproject.toml", "setup.cfg", "requirements*.txt"]

/** The check's own output ends like this when the shell could not start its program. */
const NOT_STARTED = /\(exit (127|9009)\)$|is not recognized as an internal/

/**
 * What a failed check lacks that no change to the code would give it, with advice for the user. Undefined when the
 * code may be at fault, or when supplying that is what the task is for.
 */
export async function missingFromEnvironment(
  trees: Trees,
  tree: string,
  { name: command, output }: CheckResult,
  prompt: string,
): Promise<string | undefined> {
  const named = (pattern: RegExp): string | undefined => {
    const name = pattern.exec(output)?.slice(1).join("")
    return name && !isAskedFor(name, prompt) ? name : undefined
  }
  const install = "is declared but not installed. Install the project's dependencies in the checkout"

  const program = NOT_STARTED.test(output) ? named(PROGRAM) : undefined
  if (program) {
    // To the shell, a function that the project's script lacks is a missing program too.
    if (!(await isDeclared(trees, tree, program)))
      return command.includes(program) ? `${program} is not on PATH. Install it, or correct the check` : undefined
    return command.startsWith(program)
      ? `${program} is not on PATH. Install the project's dependencies, or start it through the package manager`
      : `${program} ${install}`
  }
  const script = named(SCRIPT)
  if (script && command.includes(script) && !(script !== "test" && prompt.includes(script)))
    return `the project has no script "${script}". Correct the check`
  const dependency = named(PACKAGE)
  if (
    dependency &&
    command.includes(`-m ${dependency}`) &&
    /^(pytest|mypy|ruff|tox|nox|coverage|flake8)$/.test(dependency)
  ) {
    return `${dependency} is not installed for that Python. Install it, or correct the check`
  }
  return dependency && (await isDeclared(trees, tree, dependency)) ? `${dependency} ${install}` : undefined
}

function isAskedFor(name: string, prompt: string): boolean {
  const verbs = "install|add|set ?up|introduce|create|write|implement|define|migrate|switch"
  return new RegExp(`\\b(${verbs})\\w*\\b[^.\\n]{0,60}?(?<![\\w-])${RegExp.escape(name)}s?(?![\\w-])`, "i").test(prompt)
}

/** As a dependency with a version, so that neither the project's own name nor a package of its workspace counts. */
async function isDeclared({ checkout, env }: Trees, tree: string, name: string): Promise<boolean> {
  const word = name.replace(/[.+]/g, "[$&]").replace(/[-_]/g, "[-_]")
  const pattern = `"${word}" *: *"([~^<>=0-9]|file:|npm:|latest)|(^|["' ])${word}(\\[.*\\])? *[<>=~!]=|^${word}$`
  const paths = MANIFESTS.map((manifest) => `:(glob)**/${manifest}`)
  return (await tryGit(checkout, ["grep", "-qiE", "-e", pattern, tree, "--", ...paths], { env })).ok
}
