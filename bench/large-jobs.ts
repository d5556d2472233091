import type { Figure } from "./figure.ts"
import { run as runIn } from "./jobs.ts"
import { LARGE } from "./projects.ts"

export function run(): Promise<Figure[]> {
  return runIn(LARGE)
}
