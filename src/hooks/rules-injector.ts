import { join } from "node:path"
import { nearestFile, withFiles } from "../prompt/file-sections.ts"
import type { Hook } from "./hook.ts"

export const rulesInjector: Hook = {
  name: "rules-injector",
  async system(moment, app) {
    const path = nearestFile(app.project, join(".opencode", "rules.md"))
    return path ? { sections: await withFiles(moment, [{ title: "Project rules", path }], app) } : undefined
  },
}
