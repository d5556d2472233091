import type { Config } from "../config/schema.ts"
import type { Section } from "../host/moments.ts"
import { matches } from "../host/rules.ts"

type Settings = Config["prompt_renderer"]
type Format = Settings["default"]

const RENDERERS: Record<Format, (sections: Section[]) => string> = {
  markdown: (sections) => sections.map(({ title, body }) => `# ${title}\n\n${body}`).join("\n\n"),
  xml: (sections) => sections.map(xmlSection).join("\n"),
  json: (sections) => JSON.stringify({ sections }),
}

export function appendSections(text: string, sections: Section[], format: Format): string {
  return sections.length === 0 ? text : `${text}\n\n${RENDERERS[format](sections)}`
}

/** A key is `provider/model` or the model alone, and may hold `*`. The one that spells out the most wins. */
export function formatFor(model: string, settings: Settings): Format {
  const spelled = (key: string): number => key.replaceAll("*", "").length
  const [best] = Object.entries(settings.model_overrides)
    .filter(([key]) => matches(key, model) || matches(`*/${key}`, model))
    .sort(([a], [b]) => spelled(b) - spelled(a))
  return best?.[1] ?? settings.default
}

/** CDATA leaves quoted code readable, which entities would not. */
function xmlSection({ title, body }: Section): string {
  return `<section title="${Bun.escapeHTML(title)}"><![CDATA[\n${body.replaceAll("]]>", "]]]]><![CDATA[>")}\n]]></section>`
}
