import { join } from "node:path"
import { NOTICE_TEXT } from "../src/host/v2/notices.ts"
import type { Api, Choice, Driver, Message, Session } from "./driver.ts"
import { toolchain } from "./paths.ts"

export const v2: Driver = {
  binary: join(toolchain, "@opencode", "cli", "bin", "opencode.exe"),

  runArguments: ({ agent, model, variant, session }) => [
    "--standalone",
    ...Object.entries({ agent, session, model: variant ? `${model ?? "a/main"}#${variant}` : model }).flatMap(
      ([flag, value]) => (value ? [`--${flag}`, value] : []),
    ),
  ],

  connect: (api, project) => ({
    session: async (id) =>
      session(api, id ?? (await api("POST", "/api/session", { location: { directory: project } })).data.id),
    async permissions(directory = project) {
      const query = new URLSearchParams({ "location[directory]": directory })
      const { data } = await api("GET", `/api/permission/request?${query}`)
      return data.map((ask: any) => ({ ...ask, permission: ask.action, patterns: ask.resources }))
    },
    reply: ({ id, sessionID }, decision) =>
      api("POST", `/api/session/${sessionID}/permission/${id}/reply`, { decision }),
  }),
}

function session(api: Api, id: string): Session {
  const path = `/api/session/${id}`
  const idle = (): Promise<void> => api("POST", `/api/experimental/session/${id}/wait`)
  const messages = async (): Promise<Message[]> => {
    const entries = (await api("GET", `/api/experimental/session/${id}/export`)).data.messages
    // Text shown without starting a turn waits in the inbox.
    const waiting = (await api("GET", `${path}/inbox`)).data.map((item: any) => ({ ...item, ...item.payload }))
    return [...entries, ...waiting].flatMap(plainMessage)
  }
  const send = async (text: string, { agent, model, variant }: Choice = {}): Promise<void> => {
    if (agent) await api("POST", `${path}/agent`, { agent })
    if (model || variant) {
      const [providerID, ...rest] = (model ?? "a/main").split("/")
      await api("POST", `${path}/model`, { model: { providerID, id: rest.join("/"), variant } })
    }
    await api("POST", `${path}/prompt`, { text })
  }
  return {
    id,
    messages,
    idle,
    send,
    async prompt(text, choice) {
      await send(text, choice)
      await idle()
      return (await messages()).findLast(({ role }) => role === "assistant") as Message
    },
    async command(name, text = "") {
      await api("POST", `${path}/command`, { name, text })
      await idle()
    },
    abort: () => api("POST", `${path}/interrupt`),
    async compact() {
      await api("POST", `${path}/compact`, {})
      await idle()
    },
    children: async () =>
      (await api("GET", `/api/session?parentID=${id}`)).data.map((child: any) => session(api, child.id)),
  }
}

function plainMessage(entry: any): Message[] {
  if (entry.type === "user" || entry.type === "synthetic") {
    const isNotice = entry.text === NOTICE_TEXT
    const texts = [isNotice ? entry.description : entry.text, ...(entry.metadata?.["opencode-ultra"]?.notes ?? [])]
    return [{ role: "user", text: texts.join("\n"), tools: [] }]
  }
  if (entry.type === "idle" && entry.error) {
    return [{ role: "assistant", text: "", tools: [], error: entry.error.message }]
  }
  if (entry.type !== "assistant") return []
  return [
    {
      role: "assistant",
      agent: entry.agent,
      model: `${entry.model.providerID}/${entry.model.id}`,
      variant: entry.model.variant === "default" ? undefined : entry.model.variant,
      text: textOf(entry.content),
      tools: entry.content
        .filter((part: any) => part.type === "tool")
        .map(({ name, state }: any) => ({
          name,
          args: state.input,
          status: state.status,
          output: state.error?.message ?? textOf(state.content ?? []),
          title: state.metadata?.title,
          metadata: state.metadata,
        })),
      error: entry.error?.message,
    },
  ]
}

function textOf(content: any[]): string {
  return content.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n")
}
