import { defineCommand } from "citty"
import { packagePath } from "../../base/paths.ts"
import { findProject } from "../../base/project.ts"
import { applyChanges, describeChanges } from "../apply-changes.ts"
import { goAhead } from "../consent.ts"
import { checkoutWarning, installChanges } from "../registration.ts"

export default defineCommand({
  meta: { name: "install", description: "Register this copy of the plugin in OpenCode's config" },
  args: {
    yes: { type: "boolean", alias: "y", description: "Do not ask first" },
    project: { type: "boolean", description: "Register it for this project only" },
  },
  async run({ args }) {
    if (/[\\/](bunx-\d+-|_npx[\\/])/.test(packagePath())) {
      throw new Error(
        `This copy is in a temporary cache. Add the package with "bun add" first, then run it from there.`,
      )
    }
    const changes = installChanges(args.project ? findProject(process.cwd()) : undefined)
    const warning = checkoutWarning()
    if (warning) console.warn(warning)
    if (changes.length === 0) return console.log("opencode-ultra is already registered. Nothing was changed.")

    console.log(describeChanges(changes))
    await goAhead(args.yes)
    await applyChanges(changes)
    console.log(
      'Registered. Restart OpenCode, then type "ultrawork" and a task. "opencode-ultra doctor" checks the set-up.',
    )
  },
})
