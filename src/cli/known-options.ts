import type { ArgsDef } from "citty"

/** A command's `setup`. citty passes over an option it does not know, and a typo would then change what is done. */
export function refuseUnknownOptions({ rawArgs, cmd }: { rawArgs: string[]; cmd: { args?: unknown } }): void {
  const known = Object.entries(cmd.args as ArgsDef).flatMap(([name, arg]) => {
    if (arg.type === "positional") return []
    const letters = "alias" in arg ? [arg.alias ?? []].flat() : []
    return [`--${name}`, `--no-${name}`, ...letters.map((letter) => `-${letter}`)]
  })
  const given = rawArgs.flatMap((arg) => (/^-\w+$/.test(arg) ? [...arg.slice(1)].map((letter) => `-${letter}`) : arg))
  const unknown = given.find((arg) => /^--?\w/.test(arg) && !known.includes(arg.replace(/=.*/s, "")))
  if (unknown) throw new Error(`Unknown option ${unknown}. See --help.`)
}
