import type { Context } from "@opencode/plugin/tui/context"
import { createEffect } from "solid-js"
import { messageOf } from "../base/errors.ts"
import { toModelInfo } from "../host/v2/model-info.ts"
import { hasJournal } from "../journal/database.ts"
import { takeToasts } from "../journal/terminals.ts"
import { POLL_MS, startPanels } from "./panels.ts"
import type { Terminal } from "./terminal.ts"

export function setup(ctx: Context): () => void {
  const terminal = terminalOf(ctx)
  const { sidebar, strip, commands, stop } = startPanels(terminal)
  const relay = relayToasts(ctx, terminal)
  ctx.ui.slot({ append: "sidebar.content", render: sidebar })
  ctx.ui.slot({ append: "session.composer.top", render: strip })
  ctx.keymap.layer(() => ({
    mode: "global",
    commands: commands.map(({ slash, key, ...command }) => ({
      ...command,
      bind: key,
      group: "Team",
      palette: true,
      slash: { name: slash },
    })),
  }))
  return () => {
    stop()
    clearInterval(relay)
  }
}

/** This host gives a server plugin no toasts, so its notices come through the journal, for every session opened here. */
function relayToasts({ ui }: Context, terminal: Terminal): Timer {
  const sessions = new Set<string>()
  let lastFault = ""
  return setInterval(() => {
    try {
      const open = terminal.place().sessionID
      if (open && hasJournal()) sessions.add(open)
      for (const sessionID of sessions) {
        const message = Bun.stripANSI(takeToasts(sessionID).join("\n"))
        if (message) ui.toast.show({ message, sessionID, duration: Math.min(4000 + message.length * 40, 20_000) })
      }
    } catch (error) {
      if (messageOf(error) !== lastFault) terminal.toast(`Could not read the journal: ${messageOf(error)}`, "error")
      lastFault = messageOf(error)
    }
  }, POLL_MS)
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

  function large<T>(shown: Promise<T>): Promise<T> {
    ui.dialog.set({ size: "large" })
    return shown
  }

  return {
    place: () => ({ directory: location().directory, sessionID: openSession(), serverPid }),
    colour(tone) {
      const { base, muted, feedback } = ctx.theme.text
      return tone === "plain" ? base : tone === "muted" ? muted : feedback[tone].base
    },
    toast: (message, variant) => ui.toast.show({ message, variant }),
    select: (title, options, current) =>
      large(ui.dialog.select({ title, current, options: options.map((option, value) => ({ ...option, value })) })),
    alert: (title, message) => large(ui.dialog.alert({ title, message })),
    confirm: async (title, message) => (await large(ui.dialog.confirm({ title, message }))) === true,
    async models() {
      await data.location.model.sync(location())
      const listed = data.location.model.list(location()) ?? []
      return listed.filter(({ enabled }) => enabled !== false).map((model) => toModelInfo(model))
    },
    onModelPicked(listener) {
      let before: string | undefined
      createEffect(() => {
        const current = ui.model.current()
        if (!current) return
        const model = `${current.providerID}/${current.modelID}`
        // The first is the one that the terminal starts on.
        if (before && model !== before) listener(model)
        before = model
      })
    },
    async runCommand(name, text) {
      const sessionID = openSession() ?? (await client.session.create({ location: location() })).id
      ui.router.navigate({ type: "session", sessionID })
      await client.session.command({ sessionID, name, text })
    },
  }
}
