import type { Context } from "@opencode/plugin/tui/context"
import { startPanels } from "./panels.ts"
import type { Terminal } from "./terminal.ts"

export function setup(ctx: Context): () => void {
  const { sidebar, strip, commands, stop } = startPanels(terminalOf(ctx))
  ctx.ui.slot({ append: "sidebar.content", render: sidebar })
  ctx.ui.slot({ append: "session.composer.top", render: strip })
  ctx.keymap.layer(() => ({
    mode: "global",
    commands: commands.map(({ slash, ...command }) => ({
      ...command,
      group: "Team",
      palette: true,
      slash: { name: slash },
    })),
  }))
  return stop
}

function terminalOf(ctx: Context): Terminal {
  const { ui, data, client } = ctx
  let serverPid: number | undefined
  // Without the answer, the profile shown is that of the server that spoke last.
  void Promise.allSettled([client.server.info().then(({ pid }: { pid: number }) => (serverPid = pid))])

  function openSession(): string | undefined {
    const route = ui.router.current()
    return route.type === "session" ? data.session.root(route.sessionID) : undefined
  }
  function location(): { directory: string } {
    return data.session.get(openSession() ?? "")?.location ?? ctx.location ?? data.location.default()
  }

  return {
    place: () => ({ directory: location().directory, sessionID: openSession(), serverPid }),
    colour(tone) {
      const { base, muted, feedback } = ctx.theme.text
      return tone === "plain" ? base : tone === "muted" ? muted : feedback[tone].base
    },
    toast: (message, variant) => ui.toast.show({ message, variant }),
    select: (title, options, current) =>
      ui.dialog.select({ title, current, options: options.map((option, value) => ({ ...option, value })) }),
    async runCommand(name, text) {
      const sessionID = openSession() ?? (await client.session.create({ location: location() })).id
      ui.router.navigate({ type: "session", sessionID })
      await client.session.command({ sessionID, name, text })
    },
  }
}
