import { appendSections, formatFor } from "../prompt/render.ts"
import type { Hook } from "./hook.ts"

export const promptRenderer: Hook = {
  name: "prompt-renderer",
  system: ({ model, text, sections }, app) => ({
    text: appendSections(text, sections, formatFor(model, app.config().prompt_renderer)),
    sections: [],
  }),
}

/** With prompt-renderer switched off, what the injectors gathered must still arrive. */
export const plainSections: Hook = {
  name: "plain-sections",
  system: ({ text, sections }) => ({ text: appendSections(text, sections, "markdown"), sections: [] }),
}
