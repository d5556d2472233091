/** Fills `{{name}}` in a Markdown prompt. Values are inserted as they are and never expanded again. */
export function fill(template: string, values: Record<string, string | number> = {}): string {
  return template.trim().replace(/\{\{(\w+)\}\}/g, (placeholder, name: string) => String(values[name] ?? placeholder))
}
