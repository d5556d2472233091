/** Why OpenCode ended. Only the first line that it printed: it goes on to quote a broken config, keys and all. */
export function exitCause(errors: string, code: number): string {
  return Bun.stripANSI(errors).trim().split("\n")[0] || `exit code ${code}`
}
