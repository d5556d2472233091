import { nearestFile, withFiles } from "../prompt/file-sections.ts"
import type { Hook } from "./hook.ts"

const FILES = ["ARCHITECTURE.md", "CODE_STYLE.md"]

export const contextInjector: Hook = {
  name: "context-injector",
  async system(moment, app) {
    const sources = FILES.flatMap((title) => {
      const path = nearestFile(app.project, title) ?? nearestFile(app.project, `.opencode/${title}`)
      return path ? [{ title, path }] : []
    })
    return { sections: await withFiles(moment, sources, app) }
  },
}
