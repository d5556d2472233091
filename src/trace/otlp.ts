import { createHash } from "node:crypto"
import manifest from "../../package.json"
import { clockOf, type StoredRun } from "../journal/runs.ts"
import { type TaskState, taskStatus } from "../run/state.ts"
import type { Entry } from "./entry.ts"

const KIND = { internal: 1, client: 3 }
const STATUS = { unset: 0, error: 2 }
/** OpenCode's provider ids that the GenAI conventions spell differently. */
const PROVIDERS = new Map([
  ["google", "gcp.gemini"],
  ["google-vertex", "gcp.vertex_ai"],
  ["amazon-bedrock", "aws.bedrock"],
  ["azure", "azure.ai.openai"],
  ["mistral", "mistral_ai"],
  ["xai", "x_ai"],
])

type Attributes = Record<string, string | number | { double: number } | undefined>

type Span = {
  /** Unique in the run. Ids derive from it, so exporting twice gives the same spans. */
  key: string
  parent?: string
  name: string
  kind?: number
  from: number
  to: number
  attributes: Attributes
  error?: string
  events?: { at: number; name: string; attributes: Attributes }[]
}

/** A run as an OTLP/JSON trace request. It holds no prompt, answer or check output. */
export function runAsOtlp(run: StoredRun, requestsOf: (sessionID: string) => Entry[]): object {
  const end = clockOf(run)
  const root: Span = {
    key: "run",
    name: `invoke_workflow ${run.kind}`,
    from: run.createdAt,
    to: end,
    error: run.status === "running" || run.status === "succeeded" ? undefined : run.status,
    attributes: {
      "gen_ai.operation.name": "invoke_workflow",
      "gen_ai.workflow.name": run.kind,
      "gen_ai.conversation.id": run.sessionID,
      "opencode_ultra.run.id": run.id,
      "opencode_ultra.status": run.status,
      "opencode_ultra.tokens": run.spent.tokens,
      "opencode_ultra.cost_usd": { double: run.spent.cost },
    },
  }
  const tasks = [...run.tasks.values()].flatMap((state) =>
    taskSpans(state, end, state.sessionID ? requestsOf(state.sessionID) : []),
  )
  const scope = { name: manifest.name, version: manifest.version }
  const resource = { attributes: encodeAttributes({ "service.name": scope.name, "service.version": scope.version }) }
  return {
    resourceSpans: [{ resource, scopeSpans: [{ scope, spans: [root, ...tasks].map((span) => encode(run.id, span)) }] }],
  }
}

function taskSpans(state: TaskState, runEnd: number, requests: Entry[]): Span[] {
  const { task, spans, outcome, routes, usage } = state
  const key = `task\n${task.id}`
  const from = spans[0]?.from ?? runEnd
  const to = spans.at(-1)?.to ?? runEnd
  const agent: Span = {
    key,
    parent: "run",
    name: `invoke_agent ${task.agent}`,
    from,
    to,
    error: outcome?.status === "failed" ? outcome.cause : undefined,
    attributes: {
      "gen_ai.operation.name": "invoke_agent",
      "gen_ai.agent.name": task.agent,
      "gen_ai.conversation.id": state.sessionID,
      ...modelAttributes(routes.findLast(({ reviewer }) => !reviewer)?.model.model),
      "opencode_ultra.task.id": task.id,
      "opencode_ultra.status": taskStatus(state),
      "opencode_ultra.tokens": usage.tokens,
      "opencode_ultra.cost_usd": { double: usage.cost },
    },
    events: routes.map(({ at, model, reasons }) => ({
      at,
      name: "opencode_ultra.routed",
      attributes: { ...modelAttributes(model.model), "opencode_ultra.reasons": reasons.join("; ") },
    })),
  }
  const phases = spans.map(
    (span, index): Span => ({
      key: `phase ${index}\n${task.id}`,
      parent: key,
      name: span.phase,
      from: span.from,
      to: span.to ?? runEnd,
      attributes: {},
    }),
  )
  // A continued session also holds the requests of other tasks.
  const own = requests.filter((entry) => entry.at >= from && entry.at <= to)
  return [
    agent,
    ...phases,
    ...own.map((entry, index) => chatSpan(entry, `chat ${index}\n${task.id}`, key, state.sessionID)),
  ]
}

function chatSpan(
  { at, ms, model, usage, problem, status }: Entry,
  key: string,
  parent: string,
  sessionID?: string,
): Span {
  const named = modelAttributes(model)
  return {
    key,
    parent,
    name: `chat ${named["gen_ai.request.model"] ?? ""}`.trim(),
    kind: KIND.client,
    from: at,
    to: at + (ms ?? 0),
    error: problem && (status >= 400 ? String(status) : "incomplete"),
    attributes: {
      "gen_ai.operation.name": "chat",
      "gen_ai.conversation.id": sessionID,
      ...named,
      "gen_ai.usage.input_tokens": usage?.input,
      "gen_ai.usage.output_tokens": usage?.output,
      "gen_ai.usage.cache_read.input_tokens": usage?.cacheRead,
      "gen_ai.usage.cache_write.input_tokens": usage?.cacheWrite,
    },
  }
}

function modelAttributes(id: string | undefined): Record<string, string> {
  if (!id) return {}
  const [provider = "", ...model] = id.split("/")
  return { "gen_ai.provider.name": PROVIDERS.get(provider) ?? provider, "gen_ai.request.model": model.join("/") }
}

function encode(runID: string, span: Span): object {
  const id = (key: string, length: number): string =>
    createHash("sha256").update(`${runID}\n${key}`).digest("hex").slice(0, length)
  return {
    traceId: id("trace", 32),
    spanId: id(span.key, 16),
    parentSpanId: span.parent && id(span.parent, 16),
    name: span.name,
    kind: span.kind ?? KIND.internal,
    startTimeUnixNano: nanoseconds(span.from),
    endTimeUnixNano: nanoseconds(span.to),
    attributes: encodeAttributes({ ...span.attributes, "error.type": span.error }),
    events: span.events?.map(({ at, name, attributes }) => ({
      timeUnixNano: nanoseconds(at),
      name,
      attributes: encodeAttributes(attributes),
    })),
    status: { code: span.error ? STATUS.error : STATUS.unset },
  }
}

function encodeAttributes(attributes: Attributes): object[] {
  return Object.entries(attributes).flatMap(([key, value]): object[] => {
    if (value === undefined) return []
    if (typeof value === "string") return [{ key, value: { stringValue: value } }]
    return [{ key, value: typeof value === "number" ? { intValue: String(value) } : { doubleValue: value.double } }]
  })
}

function nanoseconds(ms: number): string {
  return String(BigInt(Math.round(ms)) * 1_000_000n)
}
