import { plural } from "../base/format.ts"
import { profile } from "../commands/profile.ts"
import { currentSettings } from "../config/settings.ts"
import type { Hook } from "../hooks/hook.ts"
import { publishProfiles } from "../journal/terminals.ts"
import { shownWarnings } from "../prompt/file-sections.ts"
import { configWarnings } from "./config-warnings.ts"
import type { Feature } from "./feature.ts"

const MAX_SHOWN = 10

const checked = new WeakSet<object>()

/** Takes the other features, whose hooks and tools the config may name. */
export function profiles(others: Feature[]): Feature {
  const warnings: Hook = {
    name: "config-warnings",
    async message({ sessionID, isRoot, fromUser }, { host, project }) {
      const settings = currentSettings(project)
      if (!isRoot || !fromUser || checked.has(settings)) return undefined
      publishProfiles(project.root, settings)
      const hostAgents = async (): Promise<string[]> => (await host.agents()).map((agent) => agent.name)
      const all = await configWarnings(settings, [feature, ...others], hostAgents)
      checked.add(settings)
      const fresh = all.filter((warning) => !shownWarnings.has(warning))
      for (const warning of fresh) shownWarnings.add(warning)
      if (fresh.length > 0) await host.show(sessionID, notice(fresh), "warning")
      return undefined
    },
  }
  const feature: Feature = {
    hooks: [warnings],
    commands: [profile],
    start: ({ project }) => publishProfiles(project.root, currentSettings(project)),
  }
  return feature
}

function notice(warnings: string[]): string {
  const more = warnings.length - MAX_SHOWN
  return [
    `opencode-ultra found ${plural(warnings.length, "problem")} in its config. The rest of it applies.`,
    ...warnings.slice(0, MAX_SHOWN).map((warning) => `- ${warning}`),
    ...(more > 0 ? [`"opencode-ultra doctor" lists the other ${more}.`] : []),
  ].join("\n")
}
