/** citty lets unknown flags through, and a mistyped `--project` must not edit another file than the one meant. */
export function refuseOtherArguments(rawArgs: string[], allowed: string[]): void {
  const other = rawArgs.find((argument) => !allowed.includes(argument))
  if (other !== undefined) throw new Error(`"${other}" is not an option here. Options: ${allowed.join(", ")}.`)
}
