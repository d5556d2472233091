// What a user has, at some multiple of an ordinary size.

export const times = <T>(count: number, make: (index: number) => T): T[] =>
  Array.from({ length: count }, (_, index) => make(index))

export const sourcePath = (n: number): string => `src/part${n % 40}/area${Math.floor(n / 400)}/file${n}.js`

export const code = (functions: number, name = "total"): string =>
  times(
    functions,
    (n) =>
      `// Prices for ${name}${n} are in cents.\nfunction ${name}${n}(items) {\n  return sum(items, ${n}) * rate\n}\n`,
  ).join("\n")

/** Prose with a pasted error, of about a kilobyte for each part. */
export const prose = (parts: number): string =>
  times(parts, (n) =>
    [
      `## Problem ${n}\n\nThe export in \`${sourcePath(n)}\` fails for "large" orders, and I don't see why. Can you look?`,
      "It worked before the upgrade (see the notes of last week), so please keep the old format as it is. ".repeat(4),
      "```",
      ...times(8, (frame) => `    at total${frame} (/srv/app/${sourcePath(n + frame)}:${frame + 10}:7)`),
      "```\n",
    ].join("\n"),
  ).join("\n")

export const readers = (count: number): object[] =>
  times(count, (n) => ({ id: `t${n}`, agent: "explore", prompt: `Look at ${sourcePath(n)}.` }))

export const proposals = (count: number): object[] =>
  times(count, (n) => ({
    title: `Retry upload ${n}`,
    priority: `P${n % 3}`,
    effort: ["Low", "Medium", "High"][n % 3],
    inspiration: "Other clients",
    current_state: "Gives up at the first error",
    why: "One dropped packet loses an upload",
    how: { file: sourcePath(n), function: "total0", change: "Try three times" },
  }))

export const models = (scale: number): Record<string, object> =>
  Object.fromEntries(times(20 * scale, (n) => [`${"ab"[n % 2]}/model${n}`, { input: 1 + (n % 9), output: 5 + n }]))

export const agents = (count: number): Record<string, object> =>
  Object.fromEntries(times(count, (n) => [`helper${n}`, { description: `Knows part ${n}`, prompt: prose(1) }]))

export function settings(scale: number): object {
  const tier = (first: number): string[] => Object.keys(models(scale)).slice(first * scale, (first + 2) * scale)
  return {
    agents: agents(3 * scale),
    profiles: Object.fromEntries(times(2 * scale, (n) => [`p${n}`, { agents: { oracle: { temperature: 0.1 } } }])),
    routing: { tiers: { quick: tier(0), standard: tier(2), advanced: tier(4) } },
    fragments: { "*": times(scale, (n) => `~/fragment${n}.md`) },
  }
}

export function projectFiles(scale: number): Record<string, string> {
  return {
    ...Object.fromEntries(times(2000 * scale, (n) => [sourcePath(n), code(4, `total${n}_`)])),
    ...Object.fromEntries(times(scale, (n) => [`../home/fragment${n}.md`, prose(1)])),
    "package.json": JSON.stringify({ name: "sample", version: "1.0.0", scripts: { test: "node --test test/*.js" } }),
    "test/sum.js": 'require("node:test")("sums", () => {})\n',
    "ARCHITECTURE.md": prose(5 * scale),
    "build.log": prose(20 * scale),
    ".opencode/rules.md": prose(2 * scale),
    ".opencode/plans/look.json": JSON.stringify({ version: 1, agents: readers(8 * scale) }),
    ".opencode/evolve-proposals.jsonl": proposals(10 * scale)
      .map((proposal) => JSON.stringify(proposal))
      .join("\n"),
  }
}
