import { existsSync } from "node:fs"
import { messageOf } from "../base/errors.ts"
import { plural } from "../base/format.ts"
import { dataFolder } from "../base/paths.ts"
import type { Project } from "../base/project.ts"
import { loadSettings, type Settings } from "../config/load.ts"
import { suggestName } from "../config/names.ts"
import { hostFolders, type PluginEntry, pluginEntries } from "../config/plugin-lists.ts"
import { isShippedAgent } from "../config/shipped-agents.ts"
import { syntaxTreeProblem } from "../context/grammars.ts"
import { features } from "../features/all.ts"
import { configWarnings, namedAgents } from "../features/config-warnings.ts"
import { journal } from "../journal/database.ts"
import { loadAgents } from "../prompt/agents.ts"
import { gateOf } from "../verify/gate.ts"
import { probeHost } from "./host-probe.ts"
import { migrationOffers } from "./migration/sources.ts"
import { type Catalogue, findOpenCode, type OpenCode, openCatalogue } from "./opencode.ts"
import { checkoutWarning, isOurs, listsToJoin } from "./registration.ts"
import { workspaceForecast } from "./workspace-forecast.ts"

/** The oldest releases on which everything works. */
const OLDEST = { 1: "1.18.3", 2: "2.2.5" }

/** Plugins that also replace the default agent and continue sessions. */
const RIVALS = /(^|\/)(oh-my-open(code|agent)|opencode-(orchestrator|swarm))(-|$)/

type Verdict = { status: "ok" | "warning" | "problem"; text: string }

export type Finding = Verdict & { check: string }

const ok = (text: string): Verdict => ({ status: "ok", text })
const warning = (text: string): Verdict => ({ status: "warning", text })
const problem = (text: string): Verdict => ({ status: "problem", text })

/** The checks run at once and are yielded in order, as they end. One that fails never stops the others. */
export async function* checkUp(project: Project): AsyncGenerator<Finding> {
  const settings = loadSettings(project)
  const folders = [...hostFolders(), ...hostFolders(project)]
  const found = findOpenCode()
  const opencode = await found.catch(() => undefined)
  await using catalogue = opencode && openCatalogue(project.directory, opencode)
  const agents = Promise.resolve(catalogue?.agents() ?? [])

  const checks: Record<string, () => Verdict[] | Promise<Verdict[]>> = {
    host: async () => [hostVersion(await found)],
    registration: () => registration(folders, opencode),
    loading: async () => (catalogue ? [loading(settings, await agents)] : []),
    requests: () => (opencode ? requests(opencode) : []),
    rivals: () => rivals(pluginEntries("opencode", folders)),
    migration: () => migrationOffers(project).map(warning),
    config: async () => config(settings, await agents.catch(() => [])),
    models: () => (catalogue ? models(settings, catalogue) : []),
    journal: () => [verdictOn(journal().problem, `Runs are kept in ${dataFolder()}.`)],
    workspace: () => workspace(project, settings),
    gate: () => gate(project, settings),
    "ast-grep": async () => [verdictOn(await syntaxTreeProblem(), "The native module and its grammars load.")],
  }
  const running = Object.entries(checks).map(async ([check, run]) => {
    const verdicts = await Promise.try(run).catch((error) => [problem(messageOf(error))])
    return verdicts.map((verdict) => ({ check, ...verdict }))
  })
  for (const findings of running) yield* await findings
}

function verdictOn(fault: string | undefined, otherwise: string): Verdict {
  return fault ? problem(fault) : ok(otherwise)
}

/** Outside a repository there are no workspaces, which is no fault of the set-up. */
async function workspace(project: Project, { config }: Settings): Promise<Verdict[]> {
  if (!project.checkout) return [ok("This folder is not in a git repository, so its tasks cannot be isolated.")]
  return workspaceForecast(project, config.worktree).then(
    ({ facts, warnings }) => [...facts.map(ok), ...warnings.map(warning)],
    (error) => [warning(messageOf(error))],
  )
}

async function gate({ directory, checkout = directory }: Project, { config }: Settings): Promise<Verdict[]> {
  if (config.verify.gate === false) return [ok("None: verify.gate is false.")]
  const commands = gateOf(config, directory, checkout)
  if (commands.length === 0) return [ok("None: this project declares no tests. Name a command in verify.gate.")]
  const source = config.verify.gate ? "from verify.gate" : "declared by the project"
  return commands.map((command) => ok(`${command} (${source})`))
}

function hostVersion({ binary, version, generation }: OpenCode): Verdict {
  const oldest = OLDEST[generation]
  return Bun.semver.order(version, oldest) < 0
    ? warning(`OpenCode ${version} is older than ${oldest}, the oldest on which everything works: upgrade it.`)
    : ok(`OpenCode ${version} (${binary}).`)
}

/** Failover and traces rest on what OpenCode does not promise, so they are tried. */
async function requests(opencode: OpenCode): Promise<Verdict[]> {
  const { failedOver, traced, error } = await probeHost(opencode)
  const lack = (what: string): Verdict => problem(`${what} on OpenCode ${opencode.version}.${error ? ` ${error}` : ""}`)
  return [
    failedOver ? ok("A trial turn moved to a spare model after a rate limit.") : lack("Failover does not work"),
    traced ? ok("Its requests were traced.") : lack("Tracing does not work"),
  ]
}

function registration(folders: string[], opencode?: OpenCode): Verdict[] {
  const entries = pluginEntries("opencode", folders).filter(isOurs)
  if (entries.length === 0) return [problem('No OpenCode config lists the plugin. Run "opencode-ultra install".')]
  const verdicts = entries.map(({ file, key, folder }) => {
    if (folder && !existsSync(folder))
      return problem(`${file} names ${folder}, which is gone. Run "opencode-ultra install".`)
    if (key === "plugins" && opencode?.generation !== 2) {
      return problem(`${file} lists it under "plugins", but OpenCode 1 reads "plugin". Run "opencode-ultra install".`)
    }
    return ok(`Listed in ${file}.`)
  })
  if (new Set(entries.map((entry) => entry.folder ?? entry.spec)).size > 1) {
    verdicts.push(warning('More than one copy is listed. Remove one with "opencode-ultra uninstall [--project]".'))
  }
  if (opencode?.generation === 1 && listsToJoin().includes("tui") && !pluginEntries("tui", folders).some(isOurs)) {
    verdicts.push(warning('tui.json does not list the plugin, so there is no sidebar. Run "opencode-ultra install".'))
  }
  const aboutCheckout = opencode?.generation === 1 && checkoutWarning()
  return aboutCheckout ? [...verdicts, warning(aboutCheckout)] : verdicts
}

function loading(settings: Settings, loaded: string[]): Verdict {
  // OpenCode has an `explore` of its own, so that one proves nothing.
  const expected = loadAgents(settings.config).filter(({ name }) => isShippedAgent(name) && name !== "explore")
  if (expected.length === 0) return warning("Every agent is disabled, so there is no telling whether the plugin loads.")
  return expected.some(({ name }) => loaded.includes(name))
    ? ok("OpenCode loads the plugin's agents.")
    : problem('OpenCode starts without the plugin. If it is listed, "opencode --print-logs" shows why.')
}

function rivals(entries: PluginEntry[]): Verdict[] {
  const found = entries.filter((entry) => RIVALS.test(entry.name))
  if (found.length === 0) return [ok("No other known orchestration plugin is listed.")]
  return found.map(({ file, name }) =>
    warning(`${file} also lists ${name}. Both define agents and continue sessions, so keep only one.`),
  )
}

async function config(settings: Settings, agents: string[]): Promise<Verdict[]> {
  const warnings = await configWarnings(settings, features, async () =>
    agents.length > 0 ? agents : namedAgents(settings),
  )
  if (warnings.length > 0) return warnings.map(warning)
  const profile = settings.profile ? `, with profile ${settings.profile}` : ""
  return [
    ok(settings.files.length > 0 ? `Read ${settings.files.join(", ")}${profile}.` : "No file; the defaults apply."),
  ]
}

/** A missing model is only a warning where a profile that is not active names it. */
async function models(settings: Settings, catalogue: Catalogue): Promise<Verdict[]> {
  const connected = (await catalogue.models()).map((model) => model.id)
  if (connected.length === 0) return [problem('No model is connected. Run "opencode auth login".')]
  const missing = settings.references.filter(({ kind, name }) => kind === "model" && !connected.includes(name))
  if (missing.length === 0)
    return [ok(`${plural(connected.length, "model")} connected, with all that the config names.`)]
  return missing.map(({ name, where, profile }) => {
    const text = `${where}: ${name} is not connected. ${suggestName(name, connected)}`.trim()
    return profile === undefined || profile === settings.profile ? problem(text) : warning(text)
  })
}
