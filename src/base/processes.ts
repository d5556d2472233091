import { codeOf } from "./errors.ts"

/** A supervisor may start another process between our look and our signal. */
const MAX_ROUNDS = 5

const WITH_ENVIRONMENT = process.platform === "darwin" ? ["-xEww"] : ["xeww"]

type Row = { parent: number; text: string }

/** Ends this user's processes, except ours and its ancestors, where this variable is one of these single words. */
export async function endProcessesWith(name: string, ...values: string[]): Promise<void> {
  if (!Bun.which("ps")) return
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const marked = await processesWith(values.map((value) => `${name}=${value}`))
    if (marked.length === 0) return
    for (const pid of marked) killProcess(pid)
  }
}

/** It is no fault that the process has ended already, or is not ours to end. */
function killProcess(pid: number): void {
  try {
    process.kill(pid, "SIGKILL")
  } catch (error) {
    if (!["ESRCH", "EPERM"].includes(codeOf(error) ?? "")) throw error
  }
}

async function processesWith(variables: string[]): Promise<number[]> {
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
  const ps = Bun.spawn(["ps", ...flags, "-o", "pid=", "-o", "ppid=", "-o", "command="], { stderr: "ignore" })
  const rows = (await new Response(ps.stdout).text()).matchAll(/^ *(\d+) +(\d+) (.*)$/gm)
  return new Map(rows.map(([, pid, parent, text = ""]) => [Number(pid), { parent: Number(parent), text }]))
}
