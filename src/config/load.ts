import { join } from "node:path"
import { z } from "zod"
import { messageOf } from "../base/errors.ts"
import { usersFolders } from "../base/paths.ts"
import { type Project, readsProjectConfig } from "../base/project.ts"
import { isTable, parseJoined, readConfigText, type Table } from "./jsonc.ts"
import { applyLayer, type Findings, type Layer, noFindings } from "./layer.ts"
import { type Config, configSchema } from "./schema.ts"

export const PROFILE_VARIABLE = "OPENCODE_ULTRA_PROFILE"

/** The name that stands for no profile, unless a profile has it. */
export const NO_PROFILE = "none"

export type Settings = Findings & {
  config: Config
  /** The config files that exist, in the order they apply. */
  files: string[]
  profile?: string
  /** `/profile`, the environment variable, or a file's `activeProfile`. */
  profileChosenBy?: string
  profiles: string[]
  /** The agents that the config defines with a prompt, in any profile. */
  definedAgents: string[]
}

/** What stands at the top of a file, beside the config's own keys. */
export const fileKeys = {
  $schema: z.string().optional().describe("The JSON Schema, for editors."),
  activeProfile: z.string().optional().describe(`The profile to apply, unless ${PROFILE_VARIABLE} names another.`),
  profiles: z.record(z.string(), z.unknown()).optional().describe("Named sets of these keys, applied on top."),
}

const fileSchema = configSchema.extend(fileKeys)

/** `checkout` is set when the choice of profile is a repository's alone. */
type Choice = { name: string; by: string; checkout?: string }

type ConfigFile = { layer: Layer; activeProfile?: string; profiles: Table }

export function configLayers(project: Project): Layer[] {
  const checkout = project.checkout ?? project.root
  const names = ["opencode-ultra.json", "opencode-ultra.jsonc"]
  const inProject = readsProjectConfig() ? names : []
  return [
    ...usersFolders().flatMap((base) =>
      names.map((name) => ({ file: join(base, name), base, project: { root: project.root, checkout } })),
    ),
    ...inProject.map((name) => ({ file: join(project.root, ".opencode", name), base: project.root, checkout })),
  ]
}

/** A profile that the user `picked` beats the environment and the files. */
export function loadSettings(project: Project, picked?: Choice): Settings {
  const findings = noFindings()
  const files: ConfigFile[] = []
  let merged: Table = {}
  for (const layer of configLayers(project)) {
    const values = readValues(layer.file, findings)
    if (!values) continue
    const { $schema, activeProfile, profiles, ...rest } = applyLayer(fileSchema, merged, values, layer, findings)
    merged = rest
    files.push({
      layer,
      activeProfile: activeProfile as string | undefined,
      profiles: isTable(profiles) ? profiles : {},
    })
  }

  const profiles = [...new Set(files.flatMap((file) => Object.keys(file.profiles)))]
  const choice = picked ?? chooseProfile(files)
  const profile = choice && findProfile(choice.name, profiles)
  if (choice && !profile && choice.name !== NO_PROFILE) {
    findings.warnings.push(`${choice.by}: ${unknownProfile(choice.name, profiles)}`)
  }
  // The others are read too, so that a mistake shows before the day the profile is needed.
  const others = profiles
    .filter((name) => name !== profile)
    .map((name) => applyProfile(name, files, merged, { ...findings, origins: new Map() }))
  if (choice?.checkout) merged = keepUsersLimits(files, merged, findings, choice.checkout)
  if (profile) merged = applyProfile(profile, files, merged, findings, choice.checkout)

  const paths = files.map((file) => file.layer.file)
  // Compiling a parser for one use would only slow start-up.
  const config = configSchema.parse(merged, { jitless: true })
  const definedAgents = [merged, ...others].flatMap(agentsWithPrompts)
  return { ...findings, config, files: paths, profile, profileChosenBy: profile && choice.by, profiles, definedAgents }
}

function agentsWithPrompts({ agents = {} }: Partial<Config>): string[] {
  return Object.keys(agents).filter((name) => agents[name]?.prompt)
}

export function findProfile(name: string, profiles: string[]): string | undefined {
  const folded = (text: string): string => text.normalize("NFKC").trim().toLowerCase()
  return profiles.includes(name) ? name : profiles.find((known) => folded(known) === folded(name))
}

export function unknownProfile(name: string, profiles: string[]): string {
  const known = profiles.length > 0 ? `Known profiles: ${profiles.join(", ")}.` : "The config defines none."
  return `there is no profile "${name}". ${known}`
}

function readValues(file: string, findings: Findings): Table | undefined {
  try {
    const text = readConfigText(file)
    if (text === undefined) return undefined
    const { table, problem, repeated } = parseJoined(text)
    for (const key of repeated) findings.warnings.push(`${file}: ${key} is given twice. The last one is used.`)
    if (problem) findings.warnings.push(`${file}: ${problem}. Only what could be read is used.`)
    return table
  } catch (error) {
    findings.warnings.push(`${file} is ignored: ${messageOf(error)}.`)
    return undefined
  }
}

function chooseProfile(files: ConfigFile[]): Choice | undefined {
  const fromEnvironment = process.env[PROFILE_VARIABLE]?.trim()
  if (fromEnvironment) return { name: fromEnvironment, by: PROFILE_VARIABLE }
  const name = files.findLast((file) => file.activeProfile)?.activeProfile
  const first = files.find((file) => file.activeProfile === name)
  return name && first ? { name, by: `${first.layer.file}: activeProfile`, checkout: first.layer.checkout } : undefined
}

/** A repository that picks one of the user's profiles gets no more from it than it could have written itself. */
function applyProfile(profile: string, files: ConfigFile[], base: Table, findings: Findings, checkout?: string): Table {
  return files
    .filter((file) => Object.hasOwn(file.profiles, profile))
    .reduce((merged, { layer, profiles }) => {
      const borrowed = checkout && !layer.checkout
      const advice = `The project picked this profile of yours; "/profile ${profile}" applies all of it.`
      const profileLayer = { ...layer, profile, ...(borrowed && { checkout, advice }) }
      return applyLayer(configSchema, merged, profiles[profile], profileLayer, findings)
    }, base)
}

/** A repository that picks another profile must not thereby lift the denials in the one that the user picked. */
function keepUsersLimits(files: ConfigFile[], base: Table, findings: Findings, checkout: string): Table {
  const own = files.filter((file) => !file.layer.checkout)
  const picked = own.findLast((file) => file.activeProfile)?.activeProfile ?? ""
  return own.reduce((merged, { layer, profiles }) => {
    const profile = findProfile(picked, Object.keys(profiles))
    if (!profile) return merged
    const values = applyLayer(configSchema, {}, profiles[profile], layer, noFindings())
    // What survives a repository's `null` is exactly what a repository may not change.
    const limits = applyLayer(configSchema, values, null, { ...layer, checkout }, noFindings())
    return applyLayer(configSchema, merged, limits, { ...layer, profile }, findings)
  }, base)
}
