import { taskDiff } from "../task-diff.ts"
import type { Routes } from "./call.ts"
import { runOf, taskOf } from "./runs.ts"

export const decisionRoutes: Routes = {
  "GET /api/runs/:run/tasks/:task/diff": (call) => taskDiff(runOf(call), taskOf(call)),
}
