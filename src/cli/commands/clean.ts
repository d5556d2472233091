import { defineCommand } from "citty"
import { messageOf } from "../../base/errors.ts"
import { plural } from "../../base/format.ts"
import { findProject } from "../../base/project.ts"
import { KEEP_DAYS } from "../../journal/runs.ts"
import { goAhead } from "../consent.ts"
import { idleLeftovers, keptLeftovers, type Leftover } from "../leftovers.ts"
import { printable } from "../live-progress.ts"

const DAY_MS = 86_400_000

export default defineCommand({
  meta: { name: "clean", description: "Show and free idle workspaces, and this project's old kept work" },
  args: {
    "older-than": {
      type: "string",
      valueHint: "days",
      default: String(KEEP_DAYS),
      description: "Days after which kept work counts as old",
    },
    "dry-run": { type: "boolean", description: "Only show" },
    yes: { type: "boolean", alias: "y", description: "Do not ask first" },
  },
  async run({ args }) {
    const days = args["older-than"]
    if (!/^\d+(\.\d+)?$/.test(days)) throw new Error(`--older-than takes a number of days, not "${days}".`)
    const [idle, kept] = await Promise.all([idleLeftovers(), keptLeftovers(findProject(process.cwd()))])
    const old = kept.filter(({ usedAt }) => Date.now() - usedAt >= Number(days) * DAY_MS)
    show("Idle workspaces", idle)
    show("Old kept work, of which this is the only copy", old)
    show(
      `Kept work that stays, being newer than ${plural(Number(days), "day")}`,
      kept.filter((each) => !old.includes(each)),
    )
    if (idle.length + old.length === 0) return console.log("There is nothing to free.")
    if (args["dry-run"]) return

    await goAhead(args.yes)
    let freed = 0
    for (const { description, free } of [...idle, ...old]) {
      try {
        await free()
        freed++
      } catch (error) {
        console.error(printable(`Not freed: ${description}: ${messageOf(error)}`))
        process.exitCode = 1
      }
    }
    console.log(`Freed ${plural(freed, "item")}.`)
  },
})

function show(title: string, leftovers: Leftover[]): void {
  const lines = leftovers.map(
    ({ description, usedAt }) => `  ${description}, ${plural(Math.floor((Date.now() - usedAt) / DAY_MS), "day")} old`,
  )
  if (lines.length > 0) console.log(printable([`${title}:`, ...lines].join("\n")))
}
