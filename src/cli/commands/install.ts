import { defineCommand } from "citty"
import { packagePath } from "../../base/paths.ts"
import { findProject } from "../../base/project.ts"
import { applyChanges, describeChanges } from "../apply-changes.ts"
import { goAhead } from "../consent.ts"
import { migrationOffers } from "../migration/sources.ts"
import { type Change, checkoutWarning, installChanges } from "../registration.ts"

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
    const project = findProject(process.cwd())
    const changes = installChanges(args.project ? project : undefined)
    const warning = checkoutWarning()
    if (warning) console.warn(warning)
    if (changes.length === 0) console.log("opencode-ultra is already registered. Nothing was changed.")
    else await register(changes, args.yes)
    for (const offer of migrationOffers(project)) console.log(offer)
  },
})

async function register(changes: Change[], yes: boolean | undefined): Promise<void> {
  console.log(describeChanges(changes))
  await goAhead(yes)
  await applyChanges(changes)
  console.log(
    'Registered. Restart OpenCode, then type "ultrawork" and a task. "opencode-ultra doctor" checks the set-up.',
  )
}
