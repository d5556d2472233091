import { findProfile, NO_PROFILE, type Settings, unknownProfile } from "../config/load.ts"
import type { Config } from "../config/schema.ts"
import { currentSettings, switchProfile } from "../config/settings.ts"
import { publishProfiles } from "../journal/terminals.ts"
import type { Command } from "./command.ts"

const beforeSwitching = new Map<string, Config>()

export const profile: Command = {
  name: "profile",
  description: "Show or switch the config profile",
  run(text, _sessionID, { project }) {
    const before = currentSettings(project)
    if (!text) return { show: overview(before) }
    const wanted = text.replace(/^(["'])(.*)\1$/, "$2")
    const name = findProfile(wanted, [...before.profiles, NO_PROFILE])
    if (!name) throw new Error(unknownProfile(wanted, before.profiles))

    const registered = beforeSwitching.get(project.root) ?? before.config
    beforeSwitching.set(project.root, registered)
    switchProfile(project, name)
    const after = currentSettings(project)
    publishProfiles(project.root, after)
    const stale = needingRestart(registered, after.config)
    const lines = [`${after.profile ? `Profile ${name}` : "No profile"} applies from now until OpenCode restarts.`]
    if (stale.length > 0) {
      lines.push(`OpenCode reads these only as it starts, so they have not changed: ${stale.join(", ")}.`)
      lines.push(`To get them, set "activeProfile": "${name}" and restart.`)
    }
    return { show: lines.join("\n") }
  },
}

function overview({ profile, profileChosenBy, profiles }: Settings): string {
  if (profiles.length === 0) return 'The config defines no profiles. Add them under "profiles" in opencode-ultra.json.'
  return [
    profile ? `Profile: ${profile} (chosen by ${profileChosenBy})` : "No profile is active.",
    `Known profiles: ${profiles.join(", ")}`,
    `Switch with /profile NAME, or use none with /profile ${NO_PROFILE}.`,
  ].join("\n")
}

/** The changed keys that went into what the plugin registered with the host. */
function needingRestart(before: Config, after: Config): string[] {
  const keys = (["demote_builtin", "disabled_agents", "disabled_mcps", "mcp_api_keys"] as const).filter(
    (key) => !Bun.deepEquals(before[key], after[key]),
  )
  const agentKeys = Object.keys({ ...before.agents, ...after.agents }).flatMap((name) =>
    (["permission", "mode", "description"] as const)
      .filter((key) => !Bun.deepEquals(before.agents[name]?.[key], after.agents[name]?.[key]))
      .map((key) => `agents.${name}.${key}`),
  )
  const addsTools = before.disabled_tools.some((tool) => !after.disabled_tools.includes(tool))
  return [...keys, ...agentKeys, ...(addsTools ? ["disabled_tools"] : [])]
}
