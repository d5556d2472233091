import { parseArgs } from "node:util"
import type { ArgsDef, CommandDef } from "citty"

/** citty lets unknown flags through, and a mistyped `--dry-run` must not do the real thing. */
export function withStrictFlags(command: CommandDef): CommandDef {
  if (command.subCommands) {
    const entries = Object.entries(command.subCommands as Record<string, CommandDef>)
    return { ...command, subCommands: Object.fromEntries(entries.map(([name, sub]) => [name, withStrictFlags(sub)])) }
  }
  return { ...command, setup: ({ rawArgs }) => refuseUnknown((command.args ?? {}) as ArgsDef, rawArgs) }
}

function refuseUnknown(definitions: ArgsDef, args: string[]): void {
  const flags = Object.entries(definitions).filter(([, { type }]) => type !== "positional")
  const options = Object.fromEntries(
    flags.flatMap(([name, flag]) => {
      const names = [name, ...("alias" in flag ? [flag.alias ?? []].flat() : [])]
      return names.map((each) => [each, { type: flag.type === "boolean" ? "boolean" : "string" } as const])
    }),
  )
  const { tokens, positionals } = parseArgs({ args, options, strict: false, allowNegative: true, tokens: true })
  const unknown = tokens.flatMap((token) =>
    token.kind === "option" && !Object.hasOwn(options, token.name) ? [token.rawName] : [],
  )
  const [other] = [...unknown, ...positionals.slice(Object.keys(definitions).length - flags.length)]
  const known = flags.map(([name]) => `--${name}`).join(", ") || "none"
  if (other !== undefined) throw new Error(`"${other}" is not an option here. Options: ${known}.`)
}
