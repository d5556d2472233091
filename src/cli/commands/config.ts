import { defineCommand } from "citty"
import { excerpt } from "../../base/clip.ts"
import { messageOf } from "../../base/errors.ts"
import { configFolder } from "../../base/paths.ts"
import { findProject } from "../../base/project.ts"
import { type Explained, explainConfig, printableConfig } from "../../config/explain.ts"
import { loadSettings, NO_PROFILE, type Settings, unknownProfile } from "../../config/load.ts"
import { features } from "../../features/all.ts"
import { configWarnings, namedAgents } from "../../features/config-warnings.ts"
import { findOpenCode, loadedAgents } from "../opencode.ts"

const MAX_VALUE = 100

export default defineCommand({
  meta: { name: "config", description: "Show the merged config, and where each value came from" },
  args: {
    profile: { type: "string", description: "Show it as it is under this profile" },
    json: { type: "boolean", description: "Print JSON" },
  },
  async run({ args }) {
    const project = findProject(process.cwd())
    const settings = loadSettings(project, args.profile ? { name: args.profile, by: "--profile" } : undefined)
    if (args.profile && args.profile !== NO_PROFILE && !settings.profile) {
      throw new Error(unknownProfile(args.profile, settings.profiles))
    }
    const warnings = await warningsAbout(settings, project.directory)
    const values = explainConfig(settings)
    if (!args.json) return console.log(report(settings, values, warnings))

    const { files, profile, profiles } = settings
    const origins = Object.fromEntries(
      values.flatMap(({ key, value, ...origin }) => (origin.file ? [[key, origin]] : [])),
    )
    const config = printableConfig(settings)
    console.log(JSON.stringify({ files, profile: profile ?? null, profiles, config, origins, warnings }, null, 2))
  },
})

async function warningsAbout(settings: Settings, directory: string): Promise<string[]> {
  try {
    return await configWarnings(settings, features, async () => loadedAgents(directory, await findOpenCode()))
  } catch (error) {
    const others = await configWarnings(settings, features, async () => namedAgents(settings))
    return [...others, `The names of agents were not checked: ${messageOf(error)}`]
  }
}

function report(settings: Settings, values: Explained[], warnings: string[]): string {
  const { files, profile, profileChosenBy } = settings
  const heading = [
    `Files: ${files.join(", ") || `none (create opencode-ultra.jsonc in ${configFolder()})`}`,
    `Profile: ${profile ? `${profile} (chosen by ${profileChosenBy})` : "none"}`,
  ]
  const defaultsLast = values.toSorted((a, b) => Number(!a.file) - Number(!b.file))
  const groups = [...Map.groupBy(defaultsLast, source)].map(([title, group]) => [title, ...group.map(line)])
  const problems = warnings.length > 0 ? [["Warnings", ...warnings.map((warning) => `  ${warning}`)]] : []
  return [heading, ...groups, ...problems].map((lines) => lines.join("\n")).join("\n\n")
}

function source({ file, profile }: Explained): string {
  if (!file) return "Defaults"
  return profile === undefined ? `From ${file}` : `From profile ${profile} in ${file}`
}

function line({ key, value }: Explained): string {
  return `  ${key} = ${JSON.stringify(typeof value === "string" ? excerpt(value, MAX_VALUE) : value)}`
}
