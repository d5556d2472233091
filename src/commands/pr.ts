import { parseArgs } from "node:util"
import type { App } from "../app.ts"
import { sessionState } from "../base/session-state.ts"
import type { Proposal } from "../engine/job/pull-request.ts"
import type { Caller } from "../engine/live.ts"
import type { ToolCall } from "../host/port.ts"
import { actionFor } from "../host/rules.ts"
import type { Command } from "./command.ts"

const flag = { type: "boolean" } as const
const options = { branch: { type: "string" }, "no-push": flag, others: flag, yes: flag } as const

type Wish = { branch?: string; "no-push"?: boolean; others?: boolean }

/** What the user last asked for and was shown, and for which state of the job. */
const shown = sessionState<{ wish?: Wish; key?: string; proposal?: Proposal }>(() => ({}))

export const prCommand: Command = {
  name: "pr",
  description:
    "Turn this chat's work into a branch and a pull request: /pr [--branch NAME] [--no-push] [--others] [--yes]",
  async run(text, sessionID, app) {
    const { yes, ...given } = parseArgs({ args: text.split(/\s+/).filter(Boolean), options }).values
    const job = (await import("../engine/job/job.ts")).jobOf(app.project, sessionID)
    const { typed, caller } = await typedByUser(app, sessionID)
    const key = JSON.stringify(job.map(({ id, updatedAt, moves }) => [id, updatedAt, moves]))
    const last = shown(sessionID)
    const isAnswer = yes && last.wish && (Object.keys(given).length === 0 || Bun.deepEquals(given, last.wish))
    const wish: Wish = (isAnswer && last.wish) || given
    let proposal = isAnswer && last.key === key ? last.proposal : undefined
    // A yes is for what was shown, so a job that has changed since is shown again.
    const goesAhead = yes && (!isAnswer || proposal)
    Object.assign(last, { wish, proposal: undefined })
    if (!proposal) {
      const { commitJob } = await import("../engine/job/commits.ts")
      const { live, leftOut } = await commitJob(
        app,
        job,
        { withOthers: async () => Boolean(wish.others) },
        typed(["git commit"]),
        caller,
      )
      await live.done
      const { proposalFor } = await import("../engine/job/pull-request.ts")
      const hints = leftOut.map((line) => (line.includes("by a shell") ? `${line} /pr --others includes them.` : line))
      proposal = await proposalFor(job, live.run, { branch: wish.branch, push: !wish["no-push"], leftOut: hints })
    }
    if (!goesAhead) {
      Object.assign(last, { key, proposal })
      // A restart forgets the wish, and must not turn --no-push into a push.
      const answer = `/pr ${Object.entries(wish)
        .map(([name, value]) => `--${name} ${value === true ? "" : `${value} `}`)
        .join("")}--yes`
      return { show: `${proposal.says}\n\nNothing has been done yet. ${answer} goes ahead.` }
    }
    await typed(proposal.commands).permit({ permission: "bash", patterns: proposal.commands })
    return { show: [...(isAnswer ? [] : [proposal.says]), await proposal.carryOut()].join("\n\n") }
  },
}

/** The user's own command answers what OpenCode's rules would ask of its `commands`. What those deny stays denied. */
async function typedByUser(
  app: App,
  sessionID: string,
): Promise<{ typed(commands: string[]): ToolCall; caller: Caller }> {
  const { unattendedCall } = await import("../headless/serve.ts")
  const { identifyCaller } = await import("../engine/access/caller.ts")
  const agent = (await app.host.session(sessionID)).agent ?? (await app.host.defaults()).agent
  const [call, caller] = await Promise.all([
    unattendedCall(app, sessionID, agent),
    identifyCaller(app, sessionID, agent),
  ])
  const typed = (commands: string[]): ToolCall => ({
    ...call,
    permit: ({ permission, patterns }) =>
      call.permit({
        permission,
        patterns: patterns.filter(
          (pattern) => !commands.includes(pattern) || actionFor(caller.rules, permission, pattern) === "deny",
        ),
      }),
  })
  return { typed, caller }
}
