import { existsSync } from "node:fs"
import { join } from "node:path"
import type { App } from "../app.ts"
import { evolveCommand } from "../commands/evolve.ts"
import { PROPOSALS_FILE } from "../evolve/location.ts"
import { evolveApply } from "../tools/evolve-apply.ts"
import { evolveExe } from "../tools/evolve-exe.ts"
import { evolvePublish } from "../tools/evolve-publish.ts"
import { evolveScan } from "../tools/evolve-scan.ts"
import { evolveScore } from "../tools/evolve-score.ts"
import type { Feature } from "./feature.ts"

/** Evolve mode's own note matches too. A needless match costs only the tools' bytes. */
const TOPICS = /evol[uv]|proposal|plug-?in|publish|release|プラグイン|リリース|公開|插件|发布|發[布佈]/i

function wanted(said: string, { project }: App): boolean {
  return TOPICS.test(said) || existsSync(join(project.root, PROPOSALS_FILE))
}

export const evolve: Feature = {
  tools: [evolveScore, evolveScan, evolveExe, evolveApply, evolvePublish].map((tool) => ({ ...tool, wanted })),
  commands: [evolveCommand],
  defaultRules: [
    { permission: "evolve_apply", pattern: "*", action: "ask" },
    { permission: "evolve_publish", pattern: "*", action: "ask" },
  ],
}
