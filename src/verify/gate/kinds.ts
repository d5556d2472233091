// Tells commands that only check from those that write, wait or need a browser.
import { type Call, callsOf } from "./calls.ts"

/** What a project's gate is made of. */
export type Commands = { tests: string[]; checks: string[] }

/** The scripts and targets that hold a project's tests. The first that can be used counts. */
export const TEST_NAMES = ["test", "test:unit", "test-unit", "test:run", "test:ci", "tests"]

const CHECK_NAME =
  /^((test|check|lint)[:-])?(lint|eslint|vet|types?|type-?check|tsc|mypy|format|fmt|prettier)([:-]check)?$|^check$/
const FORMAT_NAME = /format|fmt|prettier/
const CHECK_FLAG = / (--(check|diff|list-different|dry-run|verify)\S*|-[cld]|check)( |$)/
const CHECKER =
  /^(eslint|xo|standard|oxlint|biome|stylelint|prettier|knip|tsd|svelte-check|ruff|flake8|mypy|black|golangci-lint|go vet|cargo (clippy|fmt))( |$)|^(vue-)?tsc .*--noEmit/
const RUNNER = /^(\w+=\S* )*(jest|vitest|mocha|ava|tap|uvu|bun test|node .*--test)( |$)/

const UNFIT = [
  / --(write|fix|apply|apply-unsafe|in-place|auto-?correct\S*|watch|watchAll|ui|open|browser|headed)(=(?!false)| (?!false)|$)/,
  / --(update|update-?[sS]napshots?|test-update-snapshots|snapshot-update|bless)\b| -update\b/,
  // To these, `-w` names a workspace, a number of workers or a word.
  /^(?!.*\b(npm|pnpm|yarn|jest|grep|go (build|test))\b).* -w( |$)/,
  /\b(jest|vitest|ava|bun test|react-scripts)\b.* -u( |$)/,
  /^(\S*\/)?(black|isort|rustfmt|oxfmt|ruff format|(cargo|go|deno|dprint|terraform) fmt)(?!.* --?(check|diff))( |$)/,
  /^(nodemon|watchexec|chokidar|serve|http-server|webpack-dev-server|start-server-and-test|lint-staged|pre-commit)( |$)|^vite$/,
  /^(vitest|vite|next|nuxt|nuxi|astro|webpack|ng|cargo|react-scripts) (watch|dev|serve|start|preview)( |$)/,
  /^((npm|pnpm|yarn|bun|cargo|uv|poetry|lerna|changeset) publish|semantic-release|twine|git (push|commit|add|stash|checkout|reset))\b/,
  /^((npm|pnpm|yarn|bun) (install|ci|i|add)|(uv )?pip3? install|go (get|install|mod tidy))( |$)/,
  /(^|[ /])(playwright test|cypress (run|open)|karma start|wdio|nightwatch|testcafe|web-test-runner|wtr)( |$)/,
  /^(?!.*(ignore|exclude|grep -v|\bnot\b))(?!eslint|prettier|biome|tsc|ruff|black|mypy).*\be2e\b/i,
]

export function onlyChecks(calls: Call[]): boolean {
  return calls.every(({ text }) => /^(echo|printf) /.test(text) || !UNFIT.some((pattern) => pattern.test(text)))
}

/** Whether a script or target is for types, lint or format. Formatters write unless told not to, so those must say so. */
export function isCheckName(name: string, command: string, folder: string): boolean {
  if (!CHECK_NAME.test(name)) return false
  if (!FORMAT_NAME.test(name) || /check|lint|test/.test(name)) return true
  return callsOf(command, folder).some(({ text }) => CHECK_FLAG.test(text))
}

/** Whether a command tests or checks, by its programs or its script's name. One that does neither may be a build. */
export function kindOf(command: string, folder: string): "test" | "check" | undefined {
  const [, name = ""] = /^(?:make|npm|pnpm|yarn|bun)(?: run)? (\S+)$/.exec(command) ?? []
  const texts = callsOf(command, folder).map(({ text }) => text)
  if (texts.some((text) => RUNNER.test(text))) return "test"
  if (CHECK_NAME.test(name) || (texts.length > 0 && texts.every((text) => CHECKER.test(text)))) return "check"
  return /^test\b/.test(name) ? "test" : undefined
}
