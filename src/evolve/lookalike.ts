/** Names that a squatter would imitate to catch someone who is looking for an OpenCode plugin. */
const POPULAR = `
  opencode-ai oh-my-opencode oh-my-opencode-slim opencode-antigravity-auth opencode-anthropic-auth
  opencode-copilot-auth opencode-gemini-auth opencode-openai-codex-auth opencode-supermemory opencode-wakatime
  opencode-skills opencode-pty @tarquinen/opencode-dcp @opencode-ai/plugin @opencode-ai/sdk @opencode/cli
  @opencode/plugin @anthropic-ai/sdk @modelcontextprotocol/sdk openai axios chalk commander cross-env dotenv eslint
  express lodash playwright prettier puppeteer react typescript webpack
`
  .trim()
  .split(/\s+/)

/** The popular package that this name could be mistaken for: by a typo, by punctuation, or under another scope. */
export function lookalikeOf(name: string): string | undefined {
  if (POPULAR.includes(name)) return undefined
  const unscoped = name.replace(/^@[^/]+\//, "")
  return POPULAR.find((popular) => {
    // `@types/react` is no imitation, but a plugin's whole name under a new scope is a stranger's copy of it.
    const spellings = popular.includes("opencode") ? [name, unscoped] : [name]
    return spellings.some((spelling) => isWithinOneSlip(letters(spelling), letters(popular)))
  })
}

function letters(name: string): string {
  return name.toLowerCase().replace(/[^a-z\d]/g, "")
}

/** Equal but for one character that was added, dropped, replaced or swapped with its neighbour. */
function isWithinOneSlip(a: string, b: string): boolean {
  let at = 0
  while (at < a.length && a[at] === b[at]) at++
  const sameAfter = (skipA: number, skipB: number): boolean => a.slice(at + skipA) === b.slice(at + skipB)
  const swapped = a[at] === b[at + 1] && a[at + 1] === b[at] && sameAfter(2, 2)
  return swapped || sameAfter(1, 1) || sameAfter(1, 0) || sameAfter(0, 1)
}
