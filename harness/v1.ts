import { join } from "node:path"
import type { Api, Choice, Driver, Message, Session } from "./driver.ts"
import { toolchain } from "./paths.ts"
import { until } from "./until.ts"

export const v1: Driver = {
  binary: join(toolchain, "opencode-ai", "bin", "opencode.exe"),

  runArguments: ({ agent, model, variant, session }) =>
    Object.entries({ agent, model, variant, session }).flatMap(([flag, value]) => (value ? [`--${flag}`, value] : [])),

  connect(api, project) {
    const directories = new Map<string, string>()
    return {
      session: async (id) => session(api, id ?? (await api("POST", "/session", {})).id),
      async permissions(directory = project) {
        const asks = await api("GET", `/permission?${new URLSearchParams({ directory })}`)
        for (const { id } of asks) directories.set(id, directory)
        return asks
      },
      reply: ({ id }, reply) =>
        api("POST", `/permission/${id}/reply?${new URLSearchParams({ directory: directories.get(id) ?? project })}`, {
          reply,
        }),
    }
  },
}

function session(api: Api, id: string): Session {
  const path = `/session/${id}`
  const messages = async (): Promise<Message[]> => (await api("GET", `${path}/message`)).map(plainMessage)
  const idle = async (): Promise<void> => {
    await until(async () => !(await api("GET", "/session/status"))[id])
  }
  return {
    id,
    messages,
    idle,
    async prompt(text, choice) {
      await api("POST", `${path}/message`, promptBody(text, choice))
      await idle()
      return (await messages()).findLast(({ role }) => role === "assistant") as Message
    },
    async send(text, choice) {
      const before = (await messages()).length
      await api("POST", `${path}/prompt_async`, promptBody(text, choice))
      // The route answers before the turn starts, and `idle()` must not slip in between.
      await until(async () => (await api("GET", "/session/status"))[id] || (await messages()).length > before + 1)
    },
    async command(command, args = "") {
      const before = (await messages()).length
      // A command that answers by itself can stop the model call only by throwing, which the API reports as a 500.
      await api("POST", `${path}/command`, { command, arguments: args }).catch(async (error) => {
        if ((await messages()).length === before) throw error
      })
      await idle()
    },
    abort: () => api("POST", `${path}/abort`),
    async compact() {
      const { model } = (await api("GET", `${path}/message`)).findLast(({ info }: any) => info.role === "user").info
      await api("POST", `${path}/summarize`, { providerID: model.providerID, modelID: model.modelID })
    },
    children: async () => (await api("GET", `${path}/children`)).map((child: any) => session(api, child.id)),
  }
}

function promptBody(text: string, { agent, model, variant }: Choice = {}): object {
  const [providerID, ...rest] = model?.split("/") ?? []
  return { agent, variant, model: model && { providerID, modelID: rest.join("/") }, parts: [{ type: "text", text }] }
}

function plainMessage({ info, parts }: any): Message {
  const { providerID, modelID, variant } = info.model ?? info
  return {
    role: info.role,
    agent: info.agent,
    model: `${providerID}/${modelID}`,
    variant,
    text: parts.flatMap((part: any) => (part.type === "text" ? [part.text] : [])).join("\n"),
    tools: parts
      .filter((part: any) => part.type === "tool")
      .map(({ tool, state }: any) => ({
        name: tool,
        args: state.input,
        status: state.status,
        output: state.output ?? state.error ?? "",
        title: state.title,
        metadata: state.metadata,
      })),
    error: info.error && `${info.error.name}: ${info.error.data?.message}`,
  }
}
