import { existsSync, realpathSync } from "node:fs"
import { basename, dirname, join } from "node:path"
import { oneLine } from "../../base/format.ts"
import type { Project } from "../../base/project.ts"
import { configFile, type Edit, readConfigFile } from "../../config/host-config.ts"
import { isTable, type Table } from "../../config/jsonc.ts"
import { applyLayer, type Layer, noFindings } from "../../config/layer.ts"
import { configSchema } from "../../config/schema.ts"
import { ourName } from "./agent-names.ts"
import { LeftOut } from "./left-out.ts"
import { hostNames, isSlim, settingsFolder } from "./sources.ts"
import { laidOver, pruned } from "./tables.ts"
import { translate } from "./translate.ts"

/** `added` is what the edits put in the file. */
export type Migration = { file: string; added: Table; edits: Edit[]; leftOut: string[] }

/** The prefixes of well-known keys, a credential in a header or an address, or a long token. */
const LIKE_A_KEY =
  /\b(?:sk|pk|ghp|gho|github_pat|glpat|xox\w|ctx7sk)[-_][\w-]{8}|\b(?:AKIA|AIza)[\w-]{12}|Bearer [\w.-]{16}|:\/\/[^\s/:]+:[^\s/@]+@|\b(?=[a-z]*\d)[a-z\d]{32}/i

/** What carrying `source` over would write, to the project's config or with no project to the user's. Writes nothing. */
export function planMigration(source: string, project?: Project): Migration {
  if (!existsSync(source)) throw new Error(`There is no file ${source}.`)
  const file = configFile("opencode-ultra", settingsFolder(project))
  if (existsSync(file) && realpathSync(file) === realpathSync(source)) {
    throw new Error(`${source} is this plugin's own config. Move it away, and name the new place with --from.`)
  }
  const theirs = readConfigFile(source)
  const leftOut = new LeftOut()
  const slim = isSlim(`${basename(source)} ${theirs.$schema}`) || "presets" in theirs
  const setting = { host: hostNames(project), isSlim: slim, isRepository: project !== undefined, leftOut }
  const translated = pruned(withoutKeys(translate(theirs, setting), [], leftOut))

  const layer = {
    file: "",
    base: project?.root ?? settingsFolder(),
    checkout: project && (project.checkout ?? project.root),
  }
  const refusals: string[] = []
  const { profiles = {}, activeProfile, ...main } = translated
  const checkedProfiles = Object.entries(profiles as Record<string, Table>).map(([profile, values]) => [
    profile,
    accepted(values, { ...layer, profile }, refusals),
  ])
  const wanted = pruned({
    ...accepted(main, layer, refusals),
    activeProfile,
    profiles: Object.fromEntries(checkedProfiles),
  })

  const ours = ["json", "jsonc"].map((extension) => join(dirname(file), `opencode-ultra.${extension}`))
  const existing = ours.map(readConfigFile).reduce(laidOver)
  const additions = additionsTo(existing, wanted, [], leftOut)
  const nested = additions.map(
    ({ path, value }) => path.reduceRight((inner, key) => ({ [key]: inner }), value) as Table,
  )
  return {
    file,
    added: nested.reduce(laidOver, {}),
    edits: additions.map(({ path, value }) => ({ path, set: value })),
    leftOut: [...leftOut.lines(), ...refusals],
  }
}

function withoutKeys(table: Table, path: string[], leftOut: LeftOut): Table {
  const entries = Object.entries(table).flatMap(([key, value]) => {
    if (isTable(value)) return [[key, withoutKeys(value, [...path, key], leftOut)]]
    if (!LIKE_A_KEY.test(JSON.stringify(value) ?? "")) return [[key, value]]
    leftOut.add("secret", [...path, key].join("."))
    return []
  })
  return Object.fromEntries(entries)
}

/** What our own reader takes of these values, so that the file that is written loads without a warning. */
function accepted({ fragments, ...values }: Table, layer: Layer, refusals: string[]): Table {
  const findings = noFindings()
  const read = applyLayer(configSchema, {}, values, layer, findings)
  refusals.push(...findings.warnings.map((warning) => oneLine(warning.replace(/^: /, ""))))
  // The reader would make their paths absolute.
  return { ...read, fragments }
}

/** Nothing that the user has set is replaced. Lists of what is switched off grow. */
function additionsTo(
  existing: Table,
  wanted: Table,
  parent: string[],
  leftOut: LeftOut,
): { path: string[]; value: unknown }[] {
  return Object.entries(wanted).flatMap(([key, value]) => {
    const path = [...parent, key]
    const spelled = Object.keys(existing).find((name) => parent.at(-1) === "agents" && ourName(name) === key) ?? key
    const present = Object.hasOwn(existing, spelled) ? existing[spelled] : undefined
    const isForAnotherModel = key === "variant" && existing.model !== undefined && existing.model !== wanted.model
    if (present === undefined && !isForAnotherModel) return { path, value }
    if (isTable(present) && isTable(value) && key !== "permission") {
      return additionsTo(present, value, [...parent, spelled], leftOut)
    }
    if (key.startsWith("disabled_") && Array.isArray(value)) {
      const had = [present ?? []].flat()
      const all = [...new Set([...had, ...value])]
      return all.length > had.length ? { path, value: all } : []
    }
    if (!Bun.deepEquals(present, value)) leftOut.add("kept", path.join("."))
    return []
  })
}
