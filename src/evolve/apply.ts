import pLimit from "p-limit"
import type { App } from "../app.ts"
import { messageOf } from "../base/errors.ts"
import {
  backUpConfigFile,
  configFile,
  type Edit,
  editConfigFile,
  pluginSpecs,
  readConfigFile,
  replacedPlugins,
} from "../config/host-config.ts"
import type { ToolCall } from "../host/port.ts"
import { fenceOutput } from "../prompt/sanitizer.ts"
import { askUser } from "./consent.ts"
import type { NpmPlace } from "./npm.ts"
import { lookUp, placeForLookUps } from "./registry.ts"
import { scoreTrust } from "./trust.ts"

const LOOKUPS_AT_ONCE = 4

/** `offer` is there when the package may be put to the user. */
type Verdict = { text: string; offer?: { name: string; spec: string } }

export async function applyPlugins(
  { plugins, dryRun }: { plugins: string[]; dryRun: boolean },
  call: ToolCall,
  app: App,
): Promise<string> {
  const file = configFile("opencode")
  const { threshold } = app.config().evolve_apply
  const listed = listedPlugins(file)
  const asked = [...new Set(plugins.map((spec) => spec.trim()))]
  const place = placeForLookUps(call.signal)
  const verdicts = await pLimit(LOOKUPS_AT_ONCE).map(asked, (spec) => judge(spec, listed, threshold, place))
  call.signal.throwIfAborted()
  // Descriptions of a repository, a licence or a deprecation are a stranger's words.
  const report = fenceOutput(verdicts.map(({ text }) => text).join("\n\n"))
  const offers = [...new Map(verdicts.flatMap(({ offer }) => (offer ? [[offer.name, offer]] : []))).values()]
  const specs = offers.map(({ spec }) => spec)

  if (specs.length === 0) return `${report}\n\nNothing to add; ${file} is unchanged.`
  if (dryRun) {
    const next = JSON.stringify({ plugins: specs, dryRun: false })
    return `${report}\n\nDry run: nothing was changed. A score is not an audit, and a plugin runs with all the user's rights. Show the user these scores; if they want the plugins, call evolve_apply with ${next}.`
  }

  await askUser("evolve_apply", specs, call, app)
  // Read again, because the prompt may have been open for a long time.
  const current = listedPlugins(file)
  const fresh = offers.filter(({ name }) => !findListed(current, name))
  if (fresh.length === 0) return `${report}\n\nNothing to add; ${file} lists these already.`
  // OpenCode 2 has a key of its own, which OpenCode 1 ignores.
  const key = app.host.generation === 2 && Array.isArray(readConfigFile(file).plugins) ? "plugins" : "plugin"
  const kept = key === "plugin" ? replacedPlugins(file).map(({ entry }) => entry) : []
  const backup = await backUpConfigFile(file)
  await editConfigFile(
    file,
    [...kept, ...fresh.map(({ spec }) => spec)].map((append): Edit => ({ path: [key], append })),
  )
  const added = `Added ${fresh.map(({ spec }) => spec).join(", ")} to ${file}. OpenCode installs them when it next loads its config.`
  return `${report}\n\n${added}${backup ? ` The old config is in ${backup}.` : ""}`
}

async function judge(asked: string, listed: string[], threshold: number, place: Required<NpmPlace>): Promise<Verdict> {
  try {
    const facts = await lookUp(asked, place)
    const { score, items } = scoreTrust(facts, Date.now())
    const spec = `${facts.name}@${facts.version}`
    const already = findListed(listed, facts.name)
    const standing = `${score > threshold ? "above" : "not above"} the threshold of ${threshold}`
    const text = [
      `${spec}: trust ${score}/100, ${standing}${already ? `; left as it is, listed as ${already}` : ""}`,
      ...items.map(({ name, points, most, finding }) => `  ${name} ${points}/${most}: ${finding}`),
    ].join("\n")
    return { text, offer: score > threshold && !already ? { name: facts.name, spec } : undefined }
  } catch (error) {
    return { text: `${asked}: not scored: ${messageOf(error)}` }
  }
}

function listedPlugins(file: string): string[] {
  const config = readConfigFile(file)
  return [...pluginSpecs(config), ...pluginSpecs(config, "plugins"), ...replacedPlugins(file).map(({ spec }) => spec)]
}

function findListed(listed: string[], name: string): string | undefined {
  return listed.find((spec) => spec === name || spec.startsWith(`${name}@`))
}
