import { defineCommand } from "citty"
import { dataFolder, workspacesFolder } from "../../base/paths.ts"
import { findProject } from "../../base/project.ts"
import { applyChanges, describeChanges } from "../apply-changes.ts"
import { uninstallChanges } from "../registration.ts"

export default defineCommand({
  meta: { name: "uninstall", description: "Remove the plugin from OpenCode's config" },
  args: {
    project: { type: "boolean", description: "Remove it from this project's config instead of yours" },
    yes: { type: "boolean", alias: "y", description: "Accepted, as for install; uninstall never asks" },
  },
  async run({ args }) {
    const project = findProject(process.cwd())
    const changes = uninstallChanges(args.project ? project : undefined)
    if (changes.length === 0) {
      const [here, there] = args.project ? ["this project's", "without"] : ["your", "with"]
      return console.log(
        `opencode-ultra is not in ${here} OpenCode config. For the other, run this ${there} --project.`,
      )
    }
    await applyChanges(changes)
    console.log(describeChanges(changes))
    const folders = `${dataFolder()} and ${workspacesFolder()}`
    console.log(`Removed. Restart OpenCode. Your opencode-ultra config, ${folders} are left as they are.`)
  },
})
