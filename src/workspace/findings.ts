/** What the workspaces of one run have lately found out about the checkout, so that those made together look once. */
export type Findings = Map<string, { at: number; found: Promise<unknown> }>

/** The user may install or commit during a long run. */
const FRESH_MS = 10_000

export function lately<T>(findings: Findings | undefined, key: string, find: () => Promise<T>): Promise<T> {
  for (const [known, { at }] of findings ?? []) if (Date.now() - at > FRESH_MS) findings?.delete(known)
  const finding = findings?.get(key) ?? { at: Date.now(), found: find() }
  findings?.set(key, finding)
  return finding.found as Promise<T>
}
