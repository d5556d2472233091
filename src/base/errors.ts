export function messageOf(error: unknown): string {
  // A clean-up that fails after another failure gives an error with no words of its own.
  if (error instanceof Error && "suppressed" in error) return messageOf(error.suppressed)
  return error instanceof Error ? error.message : String(error)
}

/** The `code` of a system or SQLite error, such as ENOENT. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error ? String(error.code) : undefined
}
