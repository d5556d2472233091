/** One line of someone else's text, which must not become markup, a link, a mention or a reference. Code spans stay. */
export function plainMarkdown(text: string): string {
  const parts = text.replace(/\s+/g, " ").split(/((?<![`\\])`[^`]+`(?!`))/)
  // GitHub finds mentions after it has read escapes, so those get a space of no width.
  const plain = (part: string): string => part.replace(/[\\`*_[\]<>|~&]/g, "\\$&").replace(/[@#](?=\w)/g, "$&&#8203;")
  return parts.map((part, index) => (index % 2 === 1 ? part : plain(part))).join("")
}
