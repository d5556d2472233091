import pLimit from "p-limit"
import { environment } from "../base/environment.ts"
import type { ModelInfo } from "../host/port.ts"
import { toModelInfo as modelOfV1 } from "../host/v1/catalogue.ts"
import { toModelInfo as modelOfV2 } from "../host/v2/model-info.ts"
import { isAdaptive } from "../routing/tiers.ts"
import { exitCause } from "./exit-cause.ts"
import { startPrivateServer } from "./private-server.ts"

const TIMEOUT_MS = 120_000

export type OpenCode = { binary: string; version: string; generation: 1 | 2 }

/** What OpenCode has in a folder once its plugins have loaded. */
export type Catalogue = AsyncDisposable & {
  agents(): Promise<string[]>
  /** Those that it can call, without this plugin's own picker entries. */
  models(): Promise<ModelInfo[]>
}

type Listed = { id: string; enabled?: boolean }

/** The OpenCode on PATH. */
export async function findOpenCode(): Promise<OpenCode> {
  const binary = Bun.which("opencode", { PATH: process.env.PATH })
  if (!binary) throw new Error("There is no opencode on PATH. Install OpenCode, or add its folder to PATH.")
  const version = /\d+\.\d+\.\d+\S*/.exec(await runOpenCode(binary, ["--version"], process.cwd()))?.[0]
  if (!version) throw new Error(`${binary} --version printed no version.`)
  return { binary, version, generation: Number.parseInt(version, 10) < 2 ? 1 : 2 }
}

export async function connectedModels(directory: string): Promise<ModelInfo[]> {
  await using catalogue = openCatalogue(directory, await findOpenCode())
  return await catalogue.models()
}

export async function loadedAgents(directory: string, opencode: OpenCode): Promise<string[]> {
  await using catalogue = openCatalogue(directory, opencode)
  return await catalogue.agents()
}

export function openCatalogue(directory: string, { binary, generation }: OpenCode): Catalogue {
  const catalogue = generation === 1 ? catalogueOfV1(binary, directory) : catalogueOfV2(binary, directory)
  return { ...catalogue, models: async () => (await catalogue.models()).filter(({ id }) => !isAdaptive(id)) }
}

function catalogueOfV1(binary: string, directory: string): Catalogue {
  // A first start sets up the user's database and installs into their config folder.
  const alone = pLimit(1)
  const run = (...args: string[]): Promise<string> => alone(runOpenCode, binary, args, directory)
  return {
    agents: async () => (await run("agent", "list")).match(/^\S.*(?= \((primary|subagent|all)\)\r?$)/gm) ?? [],
    models: async () => printedObjects(await run("models", "--verbose")).map(modelOfV1),
    async [Symbol.asyncDispose]() {},
  }
}

/** OpenCode 1 prints each model's name, then the model as indented JSON. */
function printedObjects(output: string): unknown[] {
  return (output.match(/^\{$.*?^\}$/gms) ?? []).map((json) => JSON.parse(json))
}

function catalogueOfV2(binary: string, directory: string): Catalogue {
  const server = startPrivateServer(binary, directory, TIMEOUT_MS)
  const query = new URLSearchParams({ "location[directory]": directory })
  const list = async (route: string): Promise<Listed[]> =>
    ((await server.get(`/api/${route}?${query}`)) as { data: Listed[] }).data.filter(({ enabled }) => enabled !== false)
  return {
    agents: async () => (await list("agent")).map(({ id }) => id),
    models: async () => (await list("model")).map((model) => modelOfV2(model)),
    [Symbol.asyncDispose]: server[Symbol.asyncDispose],
  }
}

export async function runOpenCode(
  binary: string,
  args: string[],
  cwd: string,
  variables: Record<string, string | undefined> = environment(),
): Promise<string> {
  const env = { ...variables, PWD: cwd, NO_COLOR: "1" }
  const child = Bun.spawn([binary, ...args], { cwd, env, stdin: "ignore", stderr: "pipe", timeout: TIMEOUT_MS })
  const [code, output, errors] = await Promise.all([
    child.exited,
    new Response(child.stdout).text(),
    new Response(child.stderr).text(),
  ])
  if (code === 0) return output
  const cause = child.signalCode ? `no answer in ${TIMEOUT_MS / 1000}s` : exitCause(errors, code)
  throw new Error(`"opencode ${args[0]}" failed: ${cause}`)
}
