import { resolve } from "node:path"
import { defineCommand } from "citty"
import { findProject } from "../../base/project.ts"
import { editConfigFile } from "../../config/host-config.ts"
import { goAhead } from "../consent.ts"
import { planMigration } from "../migration/migration.ts"
import { settingsFolder, theirFiles } from "../migration/sources.ts"

export default defineCommand({
  meta: { name: "migrate", description: "Carry over the config of oh-my-opencode or its slim fork" },
  args: {
    from: {
      type: "string",
      valueHint: "file",
      description: "The file to read, instead of the one in the config folder",
    },
    project: { type: "boolean", description: "Carry over this project's config instead of your own" },
    yes: { type: "boolean", alias: "y", description: "Do not ask first" },
  },
  async run({ args }) {
    const project = args.project ? findProject(process.cwd()) : undefined
    const [source, ...others] = args.from ? [resolve(args.from)] : theirFiles(project)
    if (!source) {
      const elsewhere = project ? "" : ", or pass --project for this project's"
      throw new Error(`${settingsFolder(project)} has no config of oh-my-opencode's. Name one with --from${elsewhere}.`)
    }
    const { file, added, edits, leftOut } = planMigration(source, project)

    console.log(`Read ${source}.${others.length > 0 ? ` To read ${others.join(" or ")}, name it with --from.` : ""}`)
    if (edits.length > 0) console.log(`\nTo add to ${file}:\n${JSON.stringify(added, null, 2)}`)
    if (leftOut.length > 0) console.log(`\nNot carried over:\n${leftOut.map((line) => `- ${line}`).join("\n")}`)
    if (edits.length === 0) return console.log(`\nThere is nothing to add to ${file}.`)

    await goAhead(args.yes)
    await editConfigFile(file, edits)
    console.log(
      '\nSaved. Take the old plugin out of the "plugin" list in OpenCode\'s config, and restart OpenCode. "opencode-ultra doctor" checks the result.',
    )
  },
})
