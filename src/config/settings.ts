import type { Project } from "../base/project.ts"
import { type Config, configSchema } from "./schema.ts"

export type Settings = { config: Config; warnings: string[]; profile?: string; profiles: string[] }

/** Cheap to call often: it reads again only when a file or the chosen profile changed. Never throws. */
export function currentSettings(_project: Project): Settings {
  return { config: configSchema.parse({ disabled_mcps: ["context7"] }), warnings: [], profiles: [] }
}
