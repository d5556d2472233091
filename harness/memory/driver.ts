import { join } from "node:path"
import type { Api, Choice, Driver, Message, Session } from "../driver.ts"
import { v1 } from "../v1.ts"
import type { User } from "./user.ts"

export const memory: Driver = {
  binary: join(import.meta.dir, "main.ts"),
  runArguments: v1.runArguments,
  connect: (api, project) => ({
    session: async (id) => session(api, id ?? (await act(api, "create"))),
    permissions: (directory = project) => act(api, "permissions", directory),
    reply: ({ id }, decision) => act(api, "reply", id, decision !== "reject"),
  }),
}

function act<Method extends keyof User>(api: Api, method: Method, ...args: Parameters<User[Method]>): Promise<any> {
  return api("POST", `/${method}`, args)
}

function session(api: Api, id: string): Session {
  const idle = (): Promise<void> => act(api, "idle", id)
  const messages = (): Promise<Message[]> => act(api, "messages", id)
  const send = (text: string, choice: Choice = {}): Promise<void> => act(api, "send", id, text, choice)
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
      await act(api, "command", id, name, text)
      await idle()
    },
    abort: () => act(api, "abort", id),
    compact: () => act(api, "compact", id),
    children: async () => (await act(api, "children", id)).map((child: string) => session(api, child)),
  }
}
