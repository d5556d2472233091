import { existsSync } from "node:fs"
import { readdir, readFile, rm } from "node:fs/promises"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { codeOf } from "./errors.ts"
import { asShellText } from "./shell-syntax.ts"
import { startProcess } from "./spawn.ts"

/** A supervisor may start another process between our look and our signal. */
const MAX_ROUNDS = 5

/** A network disk that has gone can hang it. */
const LSOF_MS = 10_000

const IS_LINUX = process.platform === "linux"
const WITH_ENVIRONMENT = process.platform === "darwin" ? ["-xEww"] : ["xeww"]

type Row = { parent: number; text: string }

/** Ends this user's processes, except ours and its ancestors, where this variable is one of these single words. */
export async function endProcessesWith(name: string, ...values: string[]): Promise<void> {
  if (process.platform === "darwin") for (const value of values) await endHoldersOfMark(name, value)
  if (!IS_LINUX && !Bun.which("ps")) return
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const marked = await (IS_LINUX ? markedInProc : markedByPs)(values.map((value) => `${name}=${value}`))
    if (marked.length === 0) return
    for (const pid of marked) killProcess(pid)
  }
}

/** Ends what has inherited the open file that `withMark` gives a command on macOS. */
export async function endHoldersOfMark(name: string, value: string): Promise<void> {
  const file = markFile(name, value)
  if (!existsSync(file)) return
  const lsof = Bun.which("lsof")
  const holders = lsof
    ? await new Response(
        startProcess([lsof, "-t", "--", file], { stderr: "ignore", timeout: LSOF_MS, killSignal: "SIGKILL" }).stdout,
      ).text()
    : ""
  for (const pid of holders.split("\n").map(Number)) if (pid > 0 && pid !== process.pid) killProcess(pid)
  await rm(file, { force: true })
}

/** It is no fault that the process has ended already, or is not ours to end. */
function killProcess(pid: number): void {
  try {
    process.kill(pid, "SIGKILL")
  } catch (error) {
    if (!["ESRCH", "EPERM"].includes(codeOf(error) ?? "")) throw error
  }
}

/**
 * The command, so that `endProcessesWith` also finds a daemon of its that overwrites its own environment, as Redis,
 * PostgreSQL and nginx do. The mark is the limit on file locks, which is inherited and which Linux does not enforce.
 * macOS hides the environment of its own programs, every shell included, so there the mark is an open file.
 */
export function withMark(command: string, name: string, value: string, platform = process.platform): string {
  if (platform === "darwin")
    return `{ command exec 9>>${asShellText(markFile(name, value), "")}; } 2>/dev/null; ${command}`
  const limit = limitFor(`${name}=${value}`)
  // Dash has another letter for it.
  return platform === "linux" ? `{ ulimit -Sx ${limit} || ulimit -Sw ${limit}; } 2>/dev/null; ${command}` : command
}

/** On macOS the temporary folder is the user's own. */
function markFile(name: string, value: string): string {
  return join(tmpdir(), `opencode-ultra-mark-${limitFor(`${name}=${value}`)}`)
}

function limitFor(variable: string): string {
  return String(2 ** 40 + Number(BigInt(Bun.hash(variable)) % 2n ** 40n))
}

async function markedInProc(variables: string[]): Promise<number[]> {
  const read = (pid: number, name: string): Promise<string> =>
    readFile(`/proc/${pid}/${name}`, "latin1").catch(() => "")
  const limits = variables.map(limitFor)
  const isMarked = async (pid: number): Promise<boolean> => {
    const environment = `\0${await read(pid, "environ")}`
    if (variables.some((variable) => environment.includes(`\0${variable}\0`))) return true
    // What has ended, or is not this user's, shows no environment at all.
    return (
      environment.length > 1 && limits.includes(/^Max file locks +(\d+)/m.exec(await read(pid, "limits"))?.[1] ?? "")
    )
  }
  const pids = (await readdir("/proc").catch(() => [])).map(Number).filter(Boolean)
  const marked = await Promise.all(pids.map(isMarked))
  const found = new Set(pids.filter((_, index) => marked[index]))
  for (let pid = process.pid; pid > 0 && found.size > 0; ) {
    found.delete(pid)
    pid = Number(/^PPid:\s*(\d+)/m.exec(await read(pid, "status"))?.[1])
  }
  return [...found]
}

async function markedByPs(variables: string[]): Promise<number[]> {
  const holds = (text: string): boolean => variables.some((variable) => `${text} `.includes(` ${variable} `))
  const suspects = [...(await listProcesses(WITH_ENVIRONMENT))].filter(([, { text }]) => holds(text))
  if (suspects.length === 0) return []
  // ps prints the environment straight after the arguments, which may hold the same words.
  const commands = await listProcesses(["-Aww"])
  const spared = new Set<number>()
  for (let pid = process.pid; !spared.has(pid); pid = commands.get(pid)?.parent ?? pid) spared.add(pid)
  return suspects
    .filter(([pid, { text }]) => {
      const command = commands.get(pid)?.text
      return command !== undefined && !spared.has(pid) && holds(text.replace(command, ""))
    })
    .map(([pid]) => pid)
}

async function listProcesses(flags: string[]): Promise<Map<number, Row>> {
  const ps = startProcess(["ps", ...flags, "-o", "pid=", "-o", "ppid=", "-o", "command="], { stderr: "ignore" })
  const rows = (await new Response(ps.stdout).text()).matchAll(/^ *(\d+) +(\d+) (.*)$/gm)
  return new Map(rows.map(([, pid, parent, text = ""]) => [Number(pid), { parent: Number(parent), text }]))
}
