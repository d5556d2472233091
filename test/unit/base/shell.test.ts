import { expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { until } from "../../../harness/until.ts"
import { runShell } from "../../../src/base/shell.ts"
import { simpleCommands } from "../../../src/base/shell-syntax.ts"
import { timeLimit } from "../../clock.ts"
import { scratchFolder } from "../../scratch.ts"

const pidIn = (folder: string, file: string) =>
  until(async () => (await Bun.file(join(folder, file)).exists()) && Number(readFileSync(join(folder, file), "utf8")))

/** A process that nobody has reaped yet shows as Z. */
const isGone = (pid: number) =>
  /^(Z.*)?$/.test(
    Bun.spawnSync(["ps", "-o", "stat=", "-p", `${pid}`])
      .stdout.toString()
      .trim(),
  )

test("a failure keeps the end of both streams and the exit code", async () => {
  const result = await runShell("seq 100000; echo oops >&2; exit 4", { directory: scratchFolder(), timeoutMs: 60_000 })
  expect(result.passed).toBe(false)
  expect(result.output).toEndWith("100000\noops\n(exit 4)")
})

test("a timeout ends the whole tree, workers in their own group too", async () => {
  const directory = scratchFolder()
  const command = "sleep 600 & echo $! > plain; set -m; sleep 600 & echo $! > grouped; wait"
  using limit = timeLimit()
  const result = runShell(command, { directory, timeoutMs: limit.ms })
  const pids = [await pidIn(directory, "plain"), await pidIn(directory, "grouped")]
  limit.reach()
  expect((await result).output).toContain("stopped after 2m 3s")
  for (const pid of pids) await until(() => isGone(pid))
})

test("a command does not outlive a host that is killed", async () => {
  const directory = scratchFolder()
  const module = JSON.stringify(Bun.resolveSync("../../../src/base/shell.ts", import.meta.dir))
  const script = `await require(${module}).runShell("sleep 600 & echo $! > pid; wait", { directory: ".", timeoutMs: 600000 })`
  const host = Bun.spawn([process.execPath, "-e", script], { cwd: directory })
  const pid = await pidIn(directory, "pid")
  expect(isGone(pid)).toBe(false)
  host.kill("SIGKILL")
  await until(() => isGone(pid))
})

test.each([
  ["npm test 2>&1", ["npm test 2>&1"]],
  ["npm test && rm -r src; ls | wc & id", ["npm test", "rm -r src", "ls", "wc", "id"]],
  ["grep -q 'a && b' \"c; d\"", ["grep -q 'a && b' \"c; d\""]],
  ["if true; then CI=1 npm test; fi", ["true", "CI=1 npm test", "npm test"]],
])("%p is put to the permission rules as %p", (line, commands) => {
  expect(simpleCommands(line)).toEqual(commands)
})

test.each([
  'echo "$(rm x)"',
  "echo `rm x`",
  "cat <(rm x)",
  "(rm x)",
  "echo \\>& rm x",
  "ls # it's\nrm x",
  "echo $'\\''; rm x",
])("the command hidden in %p is found", (line) => {
  expect(simpleCommands(line)).toContain("rm x")
})

test.each([
  ["(exit 3)\necho late", false, "(exit 3)"],
  ["# First\n\nfalse && true # Why\necho late\n", false, "(exit 1)"],
  ["! true\necho late", false, "(exit 1)"],
  ["if true\nthen false\nfi\necho late", false, "(exit 1)"],
  ["false ||\n  echo a \\\n  b\nx='c\nd'\necho \"$x\"\n# Last", true, "a b\nc\nd"],
  ["cat <<EOF\nfalse\nit's }\nEOF\nsleep 0 &\nwait", true, "false\nit's }"],
  ["if false\nthen echo a\nelse echo b\nfi\nfalse; echo c", true, "b\nc"],
])("every line of %j must pass", async (command, passed, output) => {
  expect(await runShell(command, { directory: scratchFolder() })).toEqual({ passed, output })
})
