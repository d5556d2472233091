import { existsSync } from "node:fs"
import { homedir } from "node:os"
import { z } from "zod"
import { headOf } from "../base/clip.ts"
import { codeOf } from "../base/errors.ts"
import { oneLine } from "../base/format.ts"
import { configFolder } from "../base/paths.ts"
import { type NpmPlace, npmJson, PACKAGE_NAME, registryOf } from "./npm.ts"
import type { Facts } from "./trust.ts"

const SEARCH_TIMEOUT_MS = 10_000
const INSTALL_SCRIPTS = ["preinstall", "install", "postinstall"]

/** A package's author wrote these, so a field of the wrong shape is unknown rather than an error. */
function fact<Type extends z.ZodType>(type: Type): z.ZodCatch<z.ZodOptional<Type>> {
  return type.optional().catch(undefined)
}

const label = z
  .string()
  .transform((text) => headOf(oneLine(text), 120))
  .refine(Boolean)

const manifest = z.object({
  name: z.string(),
  version: z.string().regex(/^\d+\.\d+\.\d+[\w.+-]*$/),
  time: fact(z.record(z.string(), z.unknown())),
  maintainers: fact(z.union([z.array(z.unknown()).min(1), z.string().transform((only) => [only])])),
  repository: fact(z.union([label, z.object({ url: label }).transform(({ url }) => url)])),
  license: fact(z.union([label, z.object({ type: label }).transform(({ type }) => type)])),
  dist: fact(z.object({ attestations: z.object({ provenance: z.object({}) }) })),
  scripts: fact(z.record(z.string(), z.unknown())),
  gypfile: fact(z.boolean()),
  hasInstallScript: fact(z.boolean()),
  deprecated: fact(z.union([label, z.literal(true).transform(() => "no reason given")])),
})

const searchResults = z.object({
  objects: z.array(
    z.object({ package: z.object({ name: z.string() }), downloads: fact(z.object({ weekly: z.number().min(0) })) }),
  ),
})

/** Away from the project, whose .npmrc could name a registry that says whatever its author likes. */
export function placeForLookUps(signal: AbortSignal): Required<NpmPlace> {
  return { directory: existsSync(configFolder()) ? configFolder() : homedir(), signal }
}

/** `spec` is a name, with or without `@version` or `@tag`. */
export async function lookUp(spec: string, place: Required<NpmPlace>): Promise<Facts> {
  const [, name = "", wanted = "latest"] = spec.match(/^(@?[^@]+)(?:@(\w[\w.+-]*))?$/) ?? []
  if (name.length > 214 || !PACKAGE_NAME.test(name) || /\.(tgz|tar|tar\.gz)$/i.test(spec)) {
    throw new Error("not a registry package: give name, name@version or name@tag")
  }
  const answer = await npmJson(["view", `${name}@${wanted}`], place).catch((error) => {
    if (codeOf(error) !== "E404") throw error
  })
  if (answer === undefined) throw new Error("not found in your registry")
  const matches = z.array(manifest).safeParse([answer].flat()).data ?? []
  const found = matches.sort((a, b) => Bun.semver.order(a.version, b.version)).at(-1)
  if (found?.name !== name) throw new Error("the registry's answer does not describe this package")

  const installScripts = INSTALL_SCRIPTS.filter((script) => found.scripts?.[script])
  if (installScripts.length === 0 && (found.gypfile || found.hasInstallScript)) installScripts.push("install")
  return {
    name,
    version: found.version,
    createdAt: timeOf(found.time?.created),
    releasedAt: timeOf(found.time?.[found.version]),
    weeklyDownloads: await weeklyDownloads(name, place).catch(() => undefined),
    maintainers: found.maintainers?.length,
    repository: found.repository,
    licence: found.license,
    provenance: found.dist && true,
    installScripts,
    deprecation: found.deprecated,
  }
}

/** A registry gives download counts only in search results, and `npm search` leaves them out of what it prints. */
async function weeklyDownloads(name: string, place: Required<NpmPlace>): Promise<number | undefined> {
  const url = new URL(`-/v1/search?${new URLSearchParams({ text: name, size: "20" })}`, await registryOf(name, place))
  const response = await fetch(url, { signal: AbortSignal.any([place.signal, AbortSignal.timeout(SEARCH_TIMEOUT_MS)]) })
  const { objects } = searchResults.parse(await response.json())
  return objects.find((result) => result.package.name === name)?.downloads?.weekly
}

function timeOf(value: unknown): number | undefined {
  return (typeof value === "string" && Date.parse(value)) || undefined
}
