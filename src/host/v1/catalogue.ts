import { join } from "node:path"
import type { AgentInfo, ModelInfo } from "../port.ts"
import { type Api, toChoice } from "./api.ts"

/** Marks the provider of the picker's virtual models, which has no server. */
export const VIRTUAL_URL = "virtual://opencode-ultra"

export async function listModels(api: Api): Promise<ModelInfo[]> {
  const { providers } = await api("GET", "/config/providers")
  return providers
    .filter((provider: any) => provider.options?.baseURL !== VIRTUAL_URL)
    .flatMap((provider: any) => Object.values(provider.models).map(toModelInfo))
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
  return { agent, model: agents?.[agent]?.model ?? model ?? (await fallbackModel(api, Object.keys(provider))) }
}

/** As the host does it: the model picked last, else the best one of the first provider that the config names. */
async function fallbackModel(api: Api, configured: string[]): Promise<string | undefined> {
  const [{ state }, { providers, default: best }] = await Promise.all([
    api("GET", "/path"),
    api("GET", "/config/providers"),
  ])
  // The file exists only once a model was picked in the TUI.
  const { recent = [] } = await Bun.file(join(state, "model.json"))
    .json()
    .catch(() => ({}))
  const picked = recent.find(({ providerID, modelID }: any) =>
    providers.some(({ id, models }: any) => id === providerID && models[modelID]),
  )
  if (picked) return toChoice(picked).model
  const first = providers.find(({ id }: any) => configured.length === 0 || configured.includes(id))
  return first && `${first.id}/${best[first.id]}`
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
