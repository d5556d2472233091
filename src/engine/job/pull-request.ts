// Describes a job's commits, and brings them to a branch, the remote and a pull request.
import { join } from "node:path"
import { headOf } from "../../base/clip.ts"
import { oneLine, plural } from "../../base/format.ts"
import { plainMarkdown } from "../../base/markdown.ts"
import { runShell } from "../../base/shell.ts"
import { asShellText } from "../../base/shell-syntax.ts"
import { freeBranchName } from "../../git/branches.ts"
import { commitOf, currentRef, git, tryGit } from "../../git/git.ts"
import { defaultBranch } from "../../git/merge-base.ts"
import { copyObjects, scratchIn } from "../../git/store.ts"
import type { Subject } from "../../run/events.ts"
import { branchName } from "../../run/result.ts"
import { reviewNotes } from "../../run/review.ts"
import type { Run } from "../../run/state.ts"
import { gateLines } from "../../run/verdicts.ts"
import { storeOf } from "../landing/moves.ts"
import { branchNameFor, validBranchName } from "../landing/place.ts"
import { withoutKeyword } from "./commits.ts"
import { presentIn } from "./job.ts"

const MAX_BODY = 60_000
const TIMEOUT_MS = 600_000

/** `says` shows all that `carryOut` would do, and `commands` are those that leave this machine. */
export type Proposal = { says: string; commands: string[]; carryOut(): Promise<string> }

type PublishOptions = { branch?: string; push: boolean; leftOut: string[] }

/** `judged` is the run that made and judged the commits. Throws when they are not fit to be published. */
export async function proposalFor(job: Run[], judged: Run, options: PublishOptions): Promise<Proposal> {
  const { gate, subject } = judged
  const { from, to } = subject as Subject
  if (!gate || gate.skipped) throw new Error(`No branch was made: ${gate?.skipped ?? "it was interrupted"}`)
  if (gate.breakages.length > 0) {
    const outputs = gate.breakages.map(({ output }) => output)
    // A long output would push whatever came before it off the screen.
    throw new Error(
      [
        ...outputs,
        "No branch was made, since the job's work fails by itself.",
        ...options.leftOut,
        ...gateLines(judged),
      ].join("\n"),
    )
  }
  const store = await storeOf(judged)
  const { checkout } = store
  const subjects = (await git(checkout, ["log", "--reverse", "--format=%s", `${from}..${to}`], store)).split("\n")
  const [title = ""] = subjects
  const branch = options.branch
    ? await validBranchName(checkout, options.branch)
    : await freeBranchName(checkout, branchNameFor(title))
  if (await commitOf(checkout, `refs/heads/${branch}`))
    throw new Error(`The branch ${branch} exists already. Name another.`)
  const target = options.push ? await targetOf(checkout, from) : undefined
  // The push would add the commits to it, with no pull request between.
  if (target && (await commitOf(checkout, `refs/remotes/${target.remote}/${branch}`)))
    throw new Error(`${target.remote} has a branch ${branch} already. Name another.`)
  const body = descriptionOf(job, judged)
  const words = (...args: string[]): string => args.map((arg) => asShellText(arg, "")).join(" ")
  const push = target && `git push ${words("--no-follow-tags", "--set-upstream", "--", target.remote, branch)}`
  const create = target && `gh pr create ${words(`--head=${branch}`, `--base=${target.base}`, `--title=${title}`)}`

  async function carryOut(): Promise<string> {
    await copyObjects(store, { checkout }, [to, `^${from}`])
    await git(checkout, ["update-ref", "-m", "opencode-ultra", `refs/heads/${branch}`, to, ""])
    if (!push || !create) return `Made the branch ${branch}.`
    await using scratch = await scratchIn(store)
    const file = join(scratch.path, "body.md")
    await Bun.write(file, body)
    const run = (command: string): ReturnType<typeof runShell> =>
      runShell(command, { directory: checkout, timeoutMs: TIMEOUT_MS, env: { GIT_TERMINAL_PROMPT: "0" } })
    const pushed = await run(push)
    if (!pushed.passed) throw new Error(`The branch ${branch} was made, but not pushed:\n${pushed.output}`)
    if (!Bun.which("gh")) return `Pushed ${branch}. To have a pull request opened too, install gh.`
    const created = await run(`${create} --body-file - < ${words(file)}`)
    if (!created.passed) throw new Error(`${branch} was pushed, but gh opened no pull request:\n${created.output}`)
    return created.output.trim()
  }

  const says = [
    `Make the branch ${branch} from ${from.slice(0, 10)}, with ${plural(subjects.length, "commit")}:`,
    ...subjects.map((each) => `  ${each}`),
    await git(checkout, ["diff-tree", "--stat", from, to], store),
    ...options.leftOut,
    ...(target ? [`Push it to ${target.remote}, and open a pull request into ${target.base}.`] : []),
    ...(target?.ahead
      ? [`It also carries ${plural(target.ahead, "earlier commit")} of yours that ${target.remote} lacks.`]
      : []),
    `\n${title}\n\n${body}`,
  ]
  return { says: says.join("\n"), commands: [push ?? [], create ?? []].flat(), carryOut }
}

/** The branch that the user is on where the remote has it, and otherwise the default one. */
async function targetOf(checkout: string, from: string): Promise<{ remote: string; base: string; ahead: number }> {
  const current = branchName(await currentRef(checkout))
  const remotes = (await git(checkout, ["remote"])).split("\n").filter(Boolean)
  const upstream = (await tryGit(checkout, ["config", `branch.${current}.remote`])).stdout.trim()
  const remote = [upstream, "origin", remotes[0]].find((name) => name && remotes.includes(name))
  if (!remote) throw new Error("This repository has no remote. With --no-push, only the branch is made.")
  const isThere = current !== "HEAD" && (await commitOf(checkout, `refs/remotes/${remote}/${current}`))
  const base = isThere ? current : (await defaultBranch(checkout)).replace(/^origin\//, "")
  return {
    remote,
    base,
    ahead: Number(await git(checkout, ["rev-list", "--count", from, "--not", `--remotes=${remote}`])),
  }
}

function descriptionOf(job: Run[], judged: Run): string {
  const present = job.filter((run) => presentIn(run).length > 0)
  const requests = [...new Set(present.map(({ message, title }) => withoutKeyword(message?.text ?? title)))].filter(
    // A correction repeats the message that it corrects.
    (text, index, all) => !all[index + 1]?.startsWith(`${text}\n`),
  )
  const reviews = present.flatMap(({ reviewer = "", review }) => reviewNotes(reviewer, review).map(({ text }) => text))
  const unreviewed = present.filter(({ review }) => !review.readings.some(({ verdict }) => verdict))
  const files = new Set(
    unreviewed.flatMap((run) =>
      presentIn(run).flatMap(({ task, changes, written }) => (task.isolate ? changes?.files : written) ?? []),
    ),
  )
  const rest = files.size > 0 ? [`Changed without a review: ${[...files].join(", ")}.`] : []
  const list = (lines: string[]): string => lines.map((line) => `- ${plainMarkdown(oneLine(line))}`).join("\n")
  const sections = { Request: requests, Tests: gateLines(judged), Review: [...new Set(reviews), ...rest] }
  return headOf(
    Object.entries(sections)
      .map(([name, lines]) => `## ${name}\n\n${list(lines)}`)
      .join("\n\n"),
    MAX_BODY,
  )
}
