import { expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { readFile } from "node:fs/promises"
import { join } from "node:path"
import { until } from "../../../harness/until.ts"
import { endProcessesWith } from "../../../src/base/processes.ts"
import { runCheckCommand } from "../../../src/verify/command.ts"
import { scratchFolder } from "../../scratch.ts"

const withPs = test.skipIf(!Bun.which("ps"))

async function idler(env: Record<string, string>, ...args: string[]) {
  const script = "console.log('up'); process.stdin.resume()"
  const options = { env: { ...process.env, ...env }, stdin: "pipe", detached: true } as const
  const child = Bun.spawn(["node", "-e", script, ...args], options)
  await child.stdout.getReader().read()
  return child
}

withPs("only the processes with exactly that variable end, in whatever session they are", async () => {
  const token = crypto.randomUUID()
  const children = await Promise.all([
    idler({ MARK: token }),
    idler({ MARK: token }, `MARK=${token}`),
    idler({ MARK: `${token}0` }),
    idler({ OTHER_MARK: token }),
    idler({}, `MARK=${token}`),
  ])
  await endProcessesWith("MARK", token)
  for (const child of children.slice(2)) child.stdin.end()
  await Promise.all(children.map((child) => child.exited))
  expect(children.map((child) => child.signalCode)).toEqual(["SIGKILL", "SIGKILL", null, null, null])
})

test.if(process.platform === "linux")(
  "a check's daemon that overwrites its environment ends with the check",
  async () => {
    const directory = scratchFolder()
    // As Redis does for its title.
    const daemon = `exit if fork; POSIX::setsid(); $0 = "x" x 100000; open F, ">", "pid"; print F $$; close F; sleep 60`
    const command = `perl -MPOSIX -e '${daemon}' >/dev/null 2>&1; until test -s pid; do sleep 0.05; done; ! grep -qa ULTRA /proc/$(cat pid)/environ`
    const options = { runID: "run", directory, timeoutMs: 30_000, signal: new AbortController().signal }
    expect(await runCheckCommand(command, options)).toMatchObject({ passed: true })
    const status = `/proc/${readFileSync(join(directory, "pid"), "utf8")}/status`
    await until(async () => /^State:\s+Z/m.test(await readFile(status, "utf8").catch(() => "State: Z")))
  },
)

withPs("the caller and its ancestors are spared", async () => {
  const module = JSON.stringify(join(import.meta.dir, "../../../src/base/processes.ts"))
  const script = `await (await import(${module})).endProcessesWith("MARK", process.env.MARK)`
  const env = { ...process.env, MARK: crypto.randomUUID() }
  const shell = Bun.spawn(["sh", "-c", '"$@" && echo spared', "sh", process.execPath, "-e", script], { env })
  expect(await new Response(shell.stdout).text()).toBe("spared\n")
})
