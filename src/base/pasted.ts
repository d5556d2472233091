const WIDE_OR_UNBREAKING = /[\u00a0\u2007\u202f\u3000]/g

/** Text copied from a page or a chat often has no-break or wide spaces, which neither JSON nor YAML takes for spaces. */
export function withPlainSpaces(text: string): string {
  return text.replace(WIDE_OR_UNBREAKING, " ")
}
