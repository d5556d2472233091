import type { Project } from "./base/project.ts"
import type { Config } from "./config/schema.ts"
import type { Host } from "./host/port.ts"

/** What tools, hooks, commands and the engine are handed. */
export type App = {
  host: Host
  project: Project
  /** The config as it is now; a profile switch changes it. */
  config(): Config
  /** The names of our tools that children do not get. */
  primaryTools: string[]
}
