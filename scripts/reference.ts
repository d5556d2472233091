// The tables of docs/reference.md, from the definitions that the plugin and the CLI really use.
import { readdirSync } from "node:fs"
import type { ArgsDef, CommandDef } from "citty"
import { z } from "zod"
import { packagePath } from "../src/base/paths.ts"
import { features } from "../src/features/all.ts"

type JsonSchema = z.core.JSONSchema.JSONSchema

export function table(head: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`
  return [line(head), `|${"---|".repeat(head.length)}`, ...rows.map(line)].join("\n")
}

export async function referencePage(): Promise<string> {
  const tools = features
    .flatMap((feature) => feature.tools ?? [])
    .map((tool) => {
      const rows = argumentRows(z.toJSONSchema(tool.input, { io: "input" }), "")
      return [
        `### \`${tool.name}\``,
        tool.description,
        ...(rows.length > 0 ? [table(["Argument", "Type", "Meaning"], rows)] : []),
      ]
    })
  const commands = features
    .flatMap((feature) => feature.commands ?? [])
    .map(({ name, description }) => [`\`/${name}\``, description])
  const hooks = features.flatMap((feature) => feature.hooks ?? []).filter((hook) => !hook.essential)
  const sections = [
    "# Reference",
    "`npm run schema` writes this page from the code. The config's keys are in [Configuration](configuration.md).",
    "## Slash commands",
    table(["Command", "Does"], commands),
    "The [terminal UI](terminal.md) adds `/cancel-task` and `/pick-profile`.",
    "## Command line",
    table(["`opencode-ultra …`", "Does"], await cliRows()),
    "## Hooks",
    `\`disabled_hooks\` takes ${hooks.map(({ name }) => `\`${name}\``).join(", ")}. A hook that fails three times in a row is switched off until OpenCode restarts. Budgets, limits and permissions cannot be switched off.`,
    "## Tools",
    "`disabled_tools` takes their names. An argument marked `?` is optional.",
    ...tools.flat(),
  ]
  return `${sections.join("\n\n")}\n`
}

function argumentRows({ properties = {}, required = [] }: JsonSchema, prefix: string): string[][] {
  return Object.entries(properties as Record<string, JsonSchema>).flatMap(([name, schema]) => [
    [`\`${prefix}${name}${required.includes(name) ? "" : "?"}\``, typeOf(schema), schema.description ?? ""],
    ...argumentRows((schema.items ?? {}) as JsonSchema, `${prefix}${name}[].`),
  ])
}

function typeOf(schema: JsonSchema): string {
  if (schema.enum) return schema.enum.map((option) => `\`${option}\``).join(", ")
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(" or ")
  return schema.type === "array" ? "list" : String(schema.type)
}

async function cliRows(): Promise<string[][]> {
  const folder = packagePath("src", "cli", "commands")
  const modules = await Promise.all(
    readdirSync(folder)
      .sort()
      .map((file) => import(`${folder}/${file}`)),
  )
  return modules.flatMap((module) => usageRows(module.default, ""))
}

function usageRows(command: CommandDef, prefix: string): string[][] {
  const { name, description = "" } = command.meta as { name: string; description?: string }
  const subCommands = Object.values((command.subCommands ?? {}) as Record<string, CommandDef>)
  if (subCommands.length > 0) return subCommands.flatMap((sub) => usageRows(sub, `${name} `))
  const words = Object.entries((command.args ?? {}) as ArgsDef).map(([flag, definition]) => {
    if (definition.type === "positional")
      return definition.required === false ? `[${flag.toUpperCase()}]` : flag.toUpperCase()
    if (definition.type === "boolean") return `[--${definition.default ? "no-" : ""}${flag}]`
    if (definition.type === "enum") return `[--${flag} ${definition.options?.join("|")}]`
    return `[--${flag} ${definition.valueHint ?? flag.toUpperCase()}]`
  })
  return [[`\`${[prefix + name, ...words].join(" ")}\``, description]]
}
