import { traceCommand } from "../commands/trace.ts"
import { traceRecorder } from "../hooks/trace-recorder.ts"
import { traceTool } from "../tools/trace.ts"
import type { Feature } from "./feature.ts"

export const trace: Feature = { tools: [traceTool], hooks: [traceRecorder], commands: [traceCommand] }
