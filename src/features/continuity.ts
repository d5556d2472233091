import { sessionCompaction } from "../hooks/session-compaction.ts"
import { todoEnforcer } from "../hooks/todo-enforcer.ts"
import { todoTracker } from "../hooks/todo-tracker.ts"
import type { Feature } from "./feature.ts"

export const continuity: Feature = { hooks: [todoTracker, todoEnforcer, sessionCompaction] }
