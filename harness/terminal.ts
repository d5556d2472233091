import { writeFileSync } from "node:fs"
import { join } from "node:path"
import type { Sandbox } from "./sandbox.ts"
import { until } from "./until.ts"

export const tmux = Bun.which("tmux")

export type TestTerminal = {
  screen(): string
  /** Waits until the screen shows all of these, and returns it. */
  see(...texts: (string | RegExp)[]): Promise<string>
  /** Waits until the screen no longer shows this. */
  lose(text: string): Promise<string>
  /** Keys by tmux's names, such as `Enter` or `C-x`. */
  press(...keys: string[]): void
  /** Types a line, waits until it shows, and presses Enter. */
  enter(text: string): Promise<void>
  resize(columns: number): void
  [Symbol.dispose](): void
}

/** The sandbox's host with its real terminal UI, in a tmux server of its own. */
export function openTerminal(app: Sandbox, columns: number, rows = 40): TestTerminal {
  const socket = join(app.home, "tmux")
  const settings = join(app.home, "tmux.conf")
  const env = { ...app.env, NO_COLOR: undefined }
  const control = (...args: string[]): string => {
    const { success, stdout, stderr } = Bun.spawnSync([tmux as string, "-S", socket, ...args], {
      cwd: app.project,
      env,
    })
    if (!success) throw new Error(`tmux ${args.join(" ")}: ${stderr}`)
    return stdout.toString()
  }
  const screen = (): string => control("capture-pane", "-p")
  const waitFor = (wanted: string, holds: (shown: string) => boolean): Promise<string> =>
    until(() => [screen()].find(holds)).catch(() => {
      throw new Error(`Waited in vain for ${wanted}. The screen:\n${screen()}`)
    })
  const see: TestTerminal["see"] = (...texts) =>
    waitFor(texts.join(" and "), (shown) =>
      texts.every((text) => (typeof text === "string" ? shown.includes(text) : text.test(shown))),
    )

  writeFileSync(settings, "set -g status off\nset -g remain-on-exit on\nset -s escape-time 0\n")
  const command = [app.binary, app.host === 2 ? "--standalone" : app.project]
  control("-f", settings, "new-session", "-d", "-x", `${columns}`, "-y", `${rows}`, ...command)
  const pid = Number(control("display-message", "-p", "#{pane_pid}"))
  function close(): void {
    process.off("exit", close)
    // The whole process group, because OpenCode 2's server is a child of its terminal UI.
    if (control("display-message", "-p", "#{pane_dead}").trim() === "0") process.kill(-pid, "SIGKILL")
    control("kill-server")
  }
  process.on("exit", close)

  return {
    screen,
    see,
    lose: (text) => waitFor(`${text} to go`, (shown) => !shown.includes(text)),
    press: (...keys) => void control("send-keys", ...keys),
    async enter(text) {
      control("send-keys", "-l", text)
      await see(text)
      control("send-keys", "Enter")
    },
    resize: (width) => void control("resize-window", "-x", `${width}`, "-y", `${rows}`),
    [Symbol.dispose]: close,
  }
}
