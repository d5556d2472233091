import { spawn } from "node:child_process"
import { once } from "node:events"
import { join } from "node:path"
import type { ToolCall } from "../host/port.ts"
import { tailOf } from "./clip.ts"
import { environment } from "./environment.ts"
import { codeOf } from "./errors.ts"
import { formatDuration } from "./format.ts"
import { simpleCommands } from "./shell-syntax.ts"
import { runBriefly } from "./spawn.ts"

const KEPT_OUTPUT = 64_000

/** Ends the command's process group when our end of its input closes, which happens even if the host is killed. */
const TIED_TO_PARENT = 'exec 3<&0 </dev/null; (read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 & "$@" 2>&1 3<&-'

/** `$!` is the subshell that would end the group. */
const UNTIED_ON_SUCCESS = `${TIED_TO_PARENT} && kill -KILL $!`

export type ShellOptions = {
  directory: string
  timeoutMs?: number
  signal?: AbortSignal
  env?: Record<string, string>
  /** A script for `sh` that runs its arguments in a sandbox. */
  launcher?: string
  /** If the command passes, what it started with `&` runs on, for the caller to end. */
  leaveJobs?: boolean
  /** Hears the end of all that it has printed, whenever there is more. */
  printed?(output: string): void
  /** Hears each piece of what it prints, once. */
  heard?(text: string): void
}

/** `output` is the end of what it printed, and says why it did not pass. */
export type ShellResult = { passed: boolean; output: string; timedOut?: true }

/** Asks the host's shell permission for every command inside these command lines. Rejects when one is refused. */
export async function permitShell(call: Pick<ToolCall, "permit">, commands: string[]): Promise<void> {
  const distinct = [...new Set(commands)]
  if (distinct.length === 0) return
  const patterns = [...new Set(distinct.flatMap(simpleCommands))]
  await call.permit({ permission: "bash", patterns, metadata: { command: distinct.join("\n") } })
}

/** Runs a command line that `permitShell` passed. Its process group ends with it. */
export async function runShell(
  command: string,
  options: ShellOptions,
  platform = process.platform,
): Promise<ShellResult> {
  options.signal?.throwIfAborted()
  const shell = shellOn(platform)
  const args = [...shell.slice(1), "-c", stoppingAtFailure(command, shell)]
  const common = { cwd: options.directory, env: environment(options.env), windowsHide: true }
  const wrapper = options.leaveJobs ? UNTIED_ON_SUCCESS : TIED_TO_PARENT
  const launcher = options.launcher ? ["sh", "-c", options.launcher, "sh"] : []
  const child =
    platform === "win32"
      ? spawn(shell[0], args, common)
      : spawn("sh", ["-c", wrapper, "sh", ...launcher, shell[0], ...args], { ...common, detached: true })
  // No wrapper keeps our input from the command there, and one that reads it would wait for ever.
  if (platform === "win32") child.stdin.end()

  let output = ""
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text: string) => {
      output += text
      if (output.length > 2 * KEPT_OUTPUT) output = output.slice(-KEPT_OUTPUT)
      options.heard?.(text)
      options.printed?.(output)
    })
  }

  let timedOut = false
  const stop = (): void => void (child.pid && killTree(child.pid))
  const { timeoutMs = 0 } = options
  const expire = (): void => {
    timedOut = true
    stop()
  }
  const timer = timeoutMs > 0 ? setTimeout(expire, timeoutMs) : undefined
  options.signal?.addEventListener("abort", stop)
  const closed = new Promise((resolve) => child.once("close", resolve))
  try {
    const [code, signal] = await once(child, "exit")
    child.stdin.destroy()
    // A daemon that left the process group may hold the pipes open for ever.
    await Promise.race([closed, Bun.sleep(500)])
    options.signal?.throwIfAborted()
    const ending = timedOut ? `stopped after ${formatDuration(timeoutMs)}` : `exit ${code ?? signal}`
    const text = tailOf(Bun.stripANSI(output), KEPT_OUTPUT).trimEnd()
    if (code === 0) return { passed: true, output: text }
    return { passed: false, output: `${text}\n(${ending})`.trimStart(), ...(timedOut ? { timedOut } : {}) }
  } finally {
    clearTimeout(timer)
    options.signal?.removeEventListener("abort", stop)
  }
}

/**
 * Makes a command of several lines end with the first that fails. `set -e` would let `build && test` fail unnoticed.
 * The shell itself says where a line is complete: inside braces, an open `if`, quote or here-document is an error.
 */
function stoppingAtFailure(command: string, shell: string[]): string {
  const lines = command.trimEnd().split("\n")
  let [script, open] = ["", ""]
  for (const line of lines.slice(0, -1)) {
    open += `${line}\n`
    if (!runBriefly(...shell, "-n", "-c", `{ ${open}}`).ok) continue
    script += `${open}case $? in 0) ;; *) exit ;; esac\n`
    open = ""
  }
  return script + open + lines.at(-1)
}

/** Without pipefail, `npm test | tail` would pass whatever the tests said. */
function shellOn(platform: string): [string, ...string[]] {
  if (platform === "win32") return [gitBash(), "-o", "pipefail"]
  return Bun.which("bash") ? ["bash", "-o", "pipefail"] : ["sh"]
}

/** Commands are read as POSIX for their permission, which `cmd.exe` is not. The `bash` on Windows' PATH may be WSL's. */
function gitBash(): string {
  return join(runBriefly("git", "--exec-path").stdout, "..", "..", "..", "bin", "bash.exe")
}

function killTree(pid: number): void {
  if (process.platform === "win32") return void runBriefly("taskkill", "/pid", String(pid), "/t", "/f")
  for (const target of [...descendants(pid), -pid]) {
    try {
      process.kill(target, "SIGKILL")
    } catch (error) {
      if (!["ESRCH", "EPERM"].includes(codeOf(error) ?? "")) throw error
    }
  }
}

/** Test runners often put their workers in a group of their own, which a signal to ours would miss. */
function descendants(pid: number): number[] {
  if (!Bun.which("ps")) return []
  const lines = runBriefly("ps", "-A", "-o", "pid=", "-o", "ppid=").stdout.split("\n")
  const children = Map.groupBy(
    lines.map((line) => line.trim().split(/\s+/).map(Number) as [number, number]),
    ([, parent]) => parent,
  )
  const below = (parent: number): number[] => (children.get(parent) ?? []).flatMap(([own]) => [own, ...below(own)])
  return below(pid)
}
