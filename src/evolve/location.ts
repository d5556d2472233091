/** Apart from the code that reads it, since every request asks whether it exists. */
export const PROPOSALS_FILE = ".opencode/evolve-proposals.jsonl"
