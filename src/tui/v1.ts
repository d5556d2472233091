import type { TuiPluginApi } from "@opencode-ai/plugin/tui"
import { createEffect } from "solid-js"
import { picksFile, recentPicks, toModelInfo } from "../host/v1/catalogue.ts"
import { startPanels } from "./panels.ts"
import type { Terminal } from "./terminal.ts"

const COLOURS = { plain: "text", muted: "textMuted", success: "success", warning: "warning", error: "error" } as const
/** How long the host is given to store a pick, before or after its picker closes. */
const STORED_WITHIN_MS = 500

export async function tui(api: TuiPluginApi): Promise<void> {
  const { sidebar, strip, commands, stop } = startPanels(terminalOf(api))
  api.lifecycle.onDispose(stop)
  api.slots.register({ order: 150, slots: { sidebar_content: sidebar, app_bottom: strip } })
  api.keymap.registerLayer({
    commands: commands.map(({ id, slash, title, run }) => ({
      name: id,
      title,
      category: "Team",
      namespace: "palette",
      slashName: slash,
      run,
    })),
    bindings: commands.flatMap(({ id, key, title }) => (key ? { key, cmd: id, desc: title } : [])),
  })
}

function terminalOf({ route, state, theme, ui, client }: TuiPluginApi): Terminal {
  function rootOf(sessionID: string): string {
    const parentID = state.session.get(sessionID)?.parentID
    return parentID ? rootOf(parentID) : sessionID
  }
  function openSession(): string | undefined {
    const { current } = route
    return current.name === "session" && "params" in current ? rootOf(String(current.params?.sessionID)) : undefined
  }
  function show<T>(render: (answer: (value: T) => void) => unknown, dismissed: T): Promise<T> {
    return new Promise((resolve) => {
      ui.dialog.replace(
        () => render(resolve),
        () => resolve(dismissed),
      )
      ui.dialog.setSize("large")
    })
  }
  /** The host tells a plugin nothing of its picker, but stores each pick. Other terminals store theirs there too. */
  async function justPicked(): Promise<string | undefined> {
    const closedAt = Date.now()
    await Bun.sleep(STORED_WITHIN_MS)
    const isFresh = picksFile().lastModified > closedAt - STORED_WITHIN_MS
    return isFresh ? (await recentPicks())[0] : undefined
  }

  return {
    // The server is a thread of this process, unless the terminal was attached to one.
    place: () => ({ directory: state.path.directory, sessionID: openSession(), serverPid: process.pid }),
    colour: (tone) => theme.current[COLOURS[tone]],
    toast: (message, variant) => ui.toast({ message, variant }),
    select: (title, options, current) =>
      show<number | undefined>((answer) => {
        const onSelect = ({ value }: { value: number }): void => {
          answer(value)
          ui.dialog.clear()
        }
        const numbered = options.map((option, value) => ({ ...option, value }))
        return ui.DialogSelect({ title, options: numbered, current, onSelect })
      }, undefined),
    alert: (title, message) => show<void>(() => ui.DialogAlert({ title, message }), undefined),
    confirm: (title, message) =>
      show<boolean>((answer) => ui.DialogConfirm({ title, message, onConfirm: () => answer(true) }), false),
    models: async () => state.provider.flatMap(({ models }) => Object.values(models).map(toModelInfo)),
    onModelPicked(listener) {
      let wasOpen = false
      createEffect(() => {
        if (wasOpen && !ui.dialog.open) void justPicked().then((model) => model && listener(model))
        wasOpen = ui.dialog.open
      })
    },
    async runCommand(command, text) {
      const sessionID = openSession() ?? (await client.session.create({}, { throwOnError: true })).data.id
      route.navigate("session", { sessionID })
      // Without these the host would put the session on its default agent and model.
      const { agent, model } = state.session.get(sessionID) ?? {}
      const choice = { agent, model: model && `${model.providerID}/${model.id}`, variant: model?.variant }
      // The result is no guide: a command that answers by itself always reports an error.
      await client.session.command({ sessionID, command, arguments: text, ...choice })
    },
  }
}
