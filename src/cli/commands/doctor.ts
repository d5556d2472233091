import { defineCommand } from "citty"
import { plural } from "../../base/format.ts"
import { findProject } from "../../base/project.ts"
import { checkUp, type Finding } from "../checkup.ts"

export default defineCommand({
  meta: {
    name: "doctor",
    description:
      "Check OpenCode, the registration, failover and tracing, the config, its models, the gate and what a workspace gets",
  },
  args: { json: { type: "boolean", description: "Print JSON" } },
  async run({ args }) {
    const findings: Finding[] = []
    for await (const finding of checkUp(findProject(process.cwd()))) {
      findings.push(finding)
      if (!args.json) console.log(`${finding.status.padEnd(8)} ${finding.check.padEnd(13)} ${finding.text}`)
    }
    const count = (status: Finding["status"]): number => findings.filter((found) => found.status === status).length
    const total = `\n${plural(count("problem"), "problem")}, ${plural(count("warning"), "warning")}.`
    console.log(args.json ? JSON.stringify({ findings }, null, 2) : total)
    if (count("problem") > 0) process.exitCode = 1
  },
})
