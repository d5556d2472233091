import { todoTracker } from "../hooks/todo-tracker.ts"
import type { Feature } from "./feature.ts"

export const continuity: Feature = { hooks: [todoTracker] }
