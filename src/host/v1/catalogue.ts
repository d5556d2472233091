import { homedir } from "node:os"
import { join } from "node:path"
import type { BunFile } from "bun"
import type { AgentInfo, ModelInfo } from "../port.ts"
import { type Api, toChoice } from "./api.ts"

/** Marks the provider of the picker's virtual models, which has no server. */
export const VIRTUAL_URL = "virtual://opencode-ultra"

export async function listModels(api: Api): Promise<ModelInfo[]> {
  const { providers } = await api("GET", "/config/providers")
  return providers.filter(isReal).flatMap((provider: any) => Object.values(provider.models).map(toModelInfo))
}

function isReal(provider: any): boolean {
  return provider.options?.baseURL !== VIRTUAL_URL
}

/** The host's entry may hold an API key, so only these fields are taken. */
export function toModelInfo(model: any): ModelInfo {
  const { providerID, id, api, variants, limit, capabilities, cost, family, status } = model
  const kinds = (flags: Record<string, boolean>): string[] => Object.keys(flags).filter((kind) => flags[kind])
  const released = Date.parse(model.release_date)
  return {
    id: `${providerID}/${id}`,
    adapter: api.npm,
    variants: Object.keys(variants ?? {}),
    context: limit.context,
    inputs: kinds(capabilities.input),
    tools: capabilities.toolcall,
    reasoning: capabilities.reasoning,
    cost: { input: cost.input, output: cost.output, cacheRead: cost.cache?.read || undefined },
    listing: released
      ? { family, released, outputs: kinds(capabilities.output), deprecated: status === "deprecated" }
      : undefined,
  }
}

export async function readDefaults(api: Api): Promise<{ agent: string; model?: string }> {
  const { default_agent: agent = "build", agent: agents, model, provider = {} } = await api("GET", "/config")
  const configured = Object.keys(provider).filter((id) => isReal(provider[id]))
  return { agent, model: agents?.[agent]?.model ?? model ?? (await fallbackModel(api, configured)) }
}

/** As the host does it, among real models: the one picked last, else the best of the first provider in the config. */
async function fallbackModel(api: Api, configured: string[]): Promise<string | undefined> {
  const [recent, { providers, default: best }] = await Promise.all([earlierPicks(), api("GET", "/config/providers")])
  const real = providers.filter(isReal)
  const connected = real.flatMap(({ id, models }: any) => Object.keys(models).map((name) => `${id}/${name}`))
  const first = real.find(({ id }: any) => configured.length === 0 || configured.includes(id))
  return recent.find((model) => connected.includes(model)) ?? (first && `${first.id}/${best[first.id]}`)
}

let picksAtStart: Promise<string[]> | undefined

/** The host makes each pick its default at once. One made in this TUI must still count as a pick, so it is left out. */
export function earlierPicks(): Promise<string[]> {
  // Only the TUI runs its server on another thread.
  if (Bun.isMainThread) return recentPicks()
  picksAtStart ??= recentPicks()
  return picksAtStart
}

export function picksFile(): BunFile {
  return Bun.file(join(process.env.XDG_STATE_HOME || join(homedir(), ".local", "state"), "opencode", "model.json"))
}

/** The models picked in the TUI, the latest first. The file exists only once there is one. */
export function recentPicks(): Promise<string[]> {
  return picksFile()
    .json()
    .then(({ recent }) => recent.map((pick: any) => toChoice(pick).model))
    .catch(() => [])
}

export async function listAgents(api: Api): Promise<AgentInfo[]> {
  return (await api("GET", "/agent")).map(({ name, description, mode, hidden, model, variant, permission }: any) => ({
    name,
    description: description ?? "",
    mode,
    hidden: hidden ?? false,
    model: model ? toChoice({ ...model, variant }) : undefined,
    rules: permission,
  }))
}
