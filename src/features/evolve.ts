import { evolveCommand } from "../commands/evolve.ts"
import { evolveApply } from "../tools/evolve-apply.ts"
import { evolveExe } from "../tools/evolve-exe.ts"
import { evolvePublish } from "../tools/evolve-publish.ts"
import { evolveScan } from "../tools/evolve-scan.ts"
import { evolveScore } from "../tools/evolve-score.ts"
import type { Feature } from "./feature.ts"

export const evolve: Feature = {
  tools: [evolveScore, evolveScan, evolveExe, evolveApply, evolvePublish],
  commands: [evolveCommand],
  defaultRules: [
    { permission: "evolve_apply", pattern: "*", action: "ask" },
    { permission: "evolve_publish", pattern: "*", action: "ask" },
  ],
}
