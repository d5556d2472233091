import { basename } from "node:path"
import { withFiles } from "../prompt/file-sections.ts"
import type { Hook } from "./hook.ts"

export const fragmentInjector: Hook = {
  name: "fragment-injector",
  async system(moment, app) {
    const { fragments } = app.config()
    const paths = [...new Set(["*", moment.agent].flatMap((agent) => fragments[agent] ?? []))]
    const sources = paths.map((path) => ({ title: basename(path), path }))
    return { sections: await withFiles(moment, sources, app) }
  },
}
