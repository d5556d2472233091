import { expect, test } from "bun:test"
import { appendFileSync, cpSync, symlinkSync } from "node:fs"
import { dirname, join } from "node:path"
import { eachHost, type Sandbox, type Server, shell, until } from "../../harness/index.ts"
import { root } from "../../harness/paths.ts"
import manifest from "../../package.json"
import { answerTo, scriptTeam, spawnOrder, steps } from "./team.ts"

type App = Sandbox & Server

/** Copies the package, and has each of its modules note when it is evaluated. */
function install({ home }: Sandbox, folder: string): void {
  symlinkSync(join(root, "node_modules"), join(dirname(home), "node_modules"), "junction")
  for (const name of ["package.json", ...manifest.files])
    cpSync(join(root, name), join(folder, name), { recursive: true })
  const log = JSON.stringify(join(home, "evaluated"))
  for (const path of new Bun.Glob("**/*.ts").scanSync(join(folder, "src"))) {
    const line = JSON.stringify(`${path.replaceAll("\\", "/")}\n`)
    appendFileSync(join(folder, "src", path), `\nprocess.getBuiltinModule("fs").appendFileSync(${log}, ${line})\n`)
  }
}

function evaluated(app: App): string[] {
  return app.read(join(app.home, "evaluated")).trim().split("\n")
}

function evaluatedAgain(app: App): string[] {
  return evaluated(app).filter((path, index, all) => path !== "index.ts" && all.indexOf(path) !== index)
}

/** The workspace's instance lets a child use the shell only if it sees the task and the lease of the project's. */
async function landInWorkspace(app: App, name: string): Promise<void> {
  scriptTeam(app, { [name]: steps([shell(`echo "$OPENCODE_ULTRA_PORT" > ${name}.txt`)]) })
  const report = await answerTo(app.session(), spawnOrder([{ id: name, isolate: true }]))
  expect(report).toContain("1 done")
  expect(app.read(`${name}.txt`)).toMatch(/^\d+\n$/)
}

eachHost("Instances share their modules", (host) => {
  test.each(["checkout", "node_modules/opencode-ultra"])("from %s, lazy ones too, and after a reload", async (path) => {
    const sandbox = await host.sandbox({ plugins: [] })
    const folder = join(sandbox.home, path)
    install(sandbox, folder)
    sandbox.write({ "opencode.json": JSON.stringify({ plugin: [folder] }) })
    const app = { ...sandbox, ...(await sandbox.serve()) }

    await landInWorkspace(app, "first")
    expect(evaluated(app)).toContain("workspace/confinement.ts")
    const before = evaluated(app).length
    if (host.version === 1) await app.api("POST", "/instance/dispose")
    else {
      appendFileSync(join(folder, "src", "index.ts"), "// Edited.\n")
      await until(() => evaluated(app).slice(before).includes("index.ts"))
    }
    await landInWorkspace(app, "second")
    expect(evaluatedAgain(app)).toEqual([])
  })

  test("when the project holds the package, so that each workspace has a copy", async () => {
    const files = { "opencode.json": JSON.stringify({ plugin: ["./vendor/ultra"] }) }
    const sandbox = await host.sandbox({ plugins: [], files })
    install(sandbox, join(sandbox.project, "vendor", "ultra"))
    sandbox.git("add", "vendor")
    sandbox.git("commit", "--message=Add the plugin")
    const app = { ...sandbox, ...(await sandbox.serve()) }

    await landInWorkspace(app, "first")
    expect(evaluated(app).filter((path) => path === "index.ts").length).toBeGreaterThan(1)
    expect(evaluatedAgain(app)).toEqual([])
  })
})
