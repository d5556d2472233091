import type { Question } from "../port.ts"

/** Who is waiting on each child session. A child in a worktree reports to another instance than the one that asked. */
export const watchers = new Map<string, Question["watch"]>()
