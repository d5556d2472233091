// What the plugin decides on systems that the tests do not run on.
import { expect, test } from "bun:test"
import { cpSync, lstatSync, readFileSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import manifest from "../../package.json"
import { linkOrCopy } from "../../src/base/links.ts"
import { packagePath } from "../../src/base/paths.ts"
import { endHoldersOfMark, withMark } from "../../src/base/processes.ts"
import { runShell } from "../../src/base/shell.ts"
import { namedPaths } from "../../src/workspace/confinement/named-paths.ts"
import { rewriter } from "../../src/workspace/environment/rewrite.ts"
import { scratchFolder } from "../scratch.ts"

test("inside the host, only code that hides Windows' console starts a process", () => {
  const starters = [...new Bun.Glob("**/*.ts").scanSync(packagePath("src"))]
    .filter((file) => !file.startsWith("cli/"))
    .map((file) => [file, readFileSync(packagePath("src", file), "utf8")])
    .filter(([, text]) => /Bun\.(spawn|\$`)|"node:child_process"/.test(text))
    .map(([file, text]) => [file, text.includes("windowsHide: true")])
  expect(Object.fromEntries(starters)).toEqual({ "base/spawn.ts": true, "base/shell.ts": true })
})

test("Node, in which OpenCode Desktop 1 runs plugins, can load the installed package's entry", () => {
  const cwd = scratchFolder()
  for (const file of ["package.json", manifest.exports["./server"]])
    cpSync(packagePath(file), join(cwd, "node_modules", manifest.name, file))
  const script = `import plugin from "${manifest.name}/server"; console.log(plugin.id, ...Object.keys(await plugin.server({})))`
  const { stdout } = Bun.spawnSync(["node", "--input-type=module", "-e", script], { cwd })
  expect(stdout.toString()).toBe(`${manifest.name} chat.message event\n`)
})

test("on Windows a check runs in Git's bash, with no input, and stops at its first failure", async () => {
  const directory = scratchFolder({ "bin/git.exe": "" })
  symlinkSync(Bun.which("bash"), join(directory, "bin/bash.exe"))
  process.env.GIT_EXEC_PATH = join(directory, "mingw64/libexec/git-core")
  try {
    const result = await runShell('cat\nbasename "$0"\nfalse | cat\necho too far', { directory }, "win32")
    expect(result).toEqual({ passed: false, output: "bash.exe\n(exit 1)" })
  } finally {
    delete process.env.GIT_EXEC_PATH
  }
})

test.if(Boolean(Bun.which("lsof")))("on macOS a shell's daemon ends without a look at its environment", async () => {
  const [ours, other] = [crypto.randomUUID(), crypto.randomUUID()]
  const daemons = [ours, other].map((mark) =>
    Bun.spawn(["sh", "-c", withMark("echo up; read line", "MARK", mark, "darwin")], { stdin: "pipe", detached: true }),
  )
  await Promise.all(daemons.map(({ stdout }) => stdout.getReader().read()))
  await endHoldersOfMark("MARK", ours)
  daemons[1].stdin.end()
  await Promise.all(daemons.map(({ exited }) => exited))
  await endHoldersOfMark("MARK", other)
  expect(daemons.map(({ signalCode }) => signalCode)).toEqual(["SIGKILL", null])
})

test("where only junctions are allowed, a folder is linked and a file is copied", () => {
  const folder = scratchFolder({ "opencode.json": "{}", "agents/mine.md": "mine" })
  const link = (target: string, path: string, type: string) => {
    if (type !== "junction") throw Object.assign(new Error("operation not permitted"), { code: "EPERM" })
    symlinkSync(target, path)
  }
  linkOrCopy("opencode.json", join(folder, "file"), { link })
  linkOrCopy(join(folder, "agents"), join(folder, "folder"), { link })
  expect(["file", "folder"].map((name) => lstatSync(join(folder, name)).isSymbolicLink())).toEqual([false, true])
  expect(["file", "folder/mine.md"].map((name) => readFileSync(join(folder, name), "utf8"))).toEqual(["{}", "mine"])
})

test.each([
  String.raw`Remove-Item C:\Users\me\app\a.txt`,
  String.raw`Set-Content -Path "C:\Users\me\app\a.txt" -Value x`,
  String.raw`Get-Content -Path:C:\Users\me\app\a.txt`,
  String.raw`Set-Location 'C:\Users\me\'; del .\app\a.txt`,
  String.raw`echo x > ..\..\app\a.txt`,
  String.raw`python -c "open('C:\\Users\\me\\app\\a.txt', 'w')"`,
  "rm /C/Users/me/app/a.txt",
  "curl file:///C:/Users/me/app/a.txt",
])("on Windows the path guard finds the file in %s", (command) => {
  expect(namedPaths(command, String.raw`C:\Users\me\pool\one`, "win32")).toContain(String.raw`C:\Users\me\app\a.txt`)
})

test("pip's launcher for Windows starts the workspace's Python, and other programs stay as they are", () => {
  const rewrite = rewriter([{ from: String.raw`C:\app`, to: String.raw`C:\My pool\one` }])
  const launcher = (python: string) => Buffer.from(`MZ\0\xff C:\\app\0#!${python} -E\nPK\x03\x04\0C:\\app`, "latin1")
  const moved = launcher(String.raw`"C:\My pool\one\.venv\Scripts\python.exe"`)
  const python = String.raw`C:\app\.venv\Scripts\python.exe`
  expect([python, `"${python}"`].map((each) => rewrite(launcher(each), "pytest.exe"))).toEqual([moved, moved])
  expect(rewrite(launcher(String.raw`C:\Python\python.exe`), "pytest.exe")).toBeUndefined()
})
