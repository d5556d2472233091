import type { TuiPluginApi } from "@opencode-ai/plugin/tui"
import { startPanels } from "./panels.ts"
import type { Terminal } from "./terminal.ts"

const COLOURS = { plain: "text", muted: "textMuted", success: "success", warning: "warning", error: "error" } as const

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

  return {
    // The server is a thread of this process, unless the terminal was attached to one.
    place: () => ({ directory: state.path.directory, sessionID: openSession(), serverPid: process.pid }),
    colour: (tone) => theme.current[COLOURS[tone]],
    toast: (message, variant) => ui.toast({ message, variant }),
    select: (title, options, current) =>
      new Promise((resolve) => {
        const onSelect = ({ value }: { value: number }): void => {
          resolve(value)
          ui.dialog.clear()
        }
        const numbered = options.map((option, value) => ({ ...option, value }))
        ui.dialog.replace(
          () => ui.DialogSelect({ title, options: numbered, current, onSelect }),
          () => resolve(undefined),
        )
      }),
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
