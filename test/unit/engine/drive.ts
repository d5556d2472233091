import type { MemoryApp } from "../../../harness/memory-host.ts"
import { listRuns } from "../../../src/journal/runs.ts"
import { agentRuns } from "../../../src/tools/agent-runs.ts"
import { ralphLoop } from "../../../src/tools/ralph-loop.ts"
import { spawnAgent } from "../../../src/tools/spawn-agent.ts"
import { offerTool } from "../../../src/tools/tool.ts"

/** The engine's tools, called as a model calls them. Tasks default to `agent`. */
export function drive({ app, call }: Pick<MemoryApp, "app" | "call">, agent = "worker") {
  const latest = () => listRuns(app.project.repository).find((run) => !run.parent) as any
  return {
    spawn: (tasks: object[], options = {}) =>
      offerTool(spawnAgent, app).execute(
        { agents: tasks.map((task: any) => ({ agent, prompt: task.id, ...task })), ...options },
        call,
      ),
    loop: (args: object) => offerTool(ralphLoop, app).execute({ agent, prompt: "goal", ...args }, call),
    runs: (args: object) => offerTool(agentRuns, app).execute(args, call),
    latest,
    outcome: (id: string) => latest().tasks.get(id).outcome,
  }
}
