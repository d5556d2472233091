import { environment } from "../base/environment.ts"
import type { ModelInfo } from "../host/port.ts"
import { toModelInfo as modelOfV1 } from "../host/v1/catalogue.ts"
import { toModelInfo as modelOfV2 } from "../host/v2/model-info.ts"
import { exitCause } from "./exit-cause.ts"
import { askPrivateServer } from "./private-server.ts"

const TIMEOUT_MS = 120_000

export type OpenCode = { binary: string; version: string; generation: 1 | 2 }

type Listed = { id: string; enabled?: boolean }

/** The OpenCode on PATH. */
export async function findOpenCode(): Promise<OpenCode> {
  const binary = Bun.which("opencode", { PATH: process.env.PATH })
  if (!binary) throw new Error("There is no opencode on PATH. Install OpenCode, or add its folder to PATH.")
  const version = /\d+\.\d+\.\d+\S*/.exec(await runOpenCode(binary, ["--version"], process.cwd()))?.[0]
  if (!version) throw new Error(`${binary} --version printed no version.`)
  return { binary, version, generation: Number.parseInt(version, 10) < 2 ? 1 : 2 }
}

/** The models that OpenCode can call in this folder, without this plugin's own picker entries. */
export async function connectedModels(directory: string, known?: OpenCode): Promise<ModelInfo[]> {
  const { binary, generation } = known ?? (await findOpenCode())
  const models =
    generation === 1
      ? printedObjects(await runOpenCode(binary, ["models", "--verbose"], directory)).map(modelOfV1)
      : (await listOfV2(binary, "model", directory)).map((model) => modelOfV2(model))
  return models.filter((model) => !model.id.startsWith("adaptive/"))
}

/** The names of the agents that OpenCode has in this folder once its plugins have loaded. */
export async function loadedAgents(directory: string, { binary, generation }: OpenCode): Promise<string[]> {
  if (generation === 2) return (await listOfV2(binary, "agent", directory)).map((agent) => agent.id)
  return (
    (await runOpenCode(binary, ["agent", "list"], directory)).match(/^\S.*(?= \((primary|subagent|all)\)\r?$)/gm) ?? []
  )
}

/** OpenCode 1 prints each model's name, then the model as indented JSON. */
function printedObjects(output: string): unknown[] {
  return (output.match(/^\{$.*?^\}$/gms) ?? []).map((json) => JSON.parse(json))
}

async function listOfV2(binary: string, route: string, directory: string): Promise<Listed[]> {
  const query = new URLSearchParams({ "location[directory]": directory })
  const answer = await askPrivateServer(binary, `/api/${route}?${query}`, directory, TIMEOUT_MS)
  return (answer as { data: Listed[] }).data.filter((entry) => entry.enabled !== false)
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
