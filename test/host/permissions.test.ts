import { expect, test } from "bun:test"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { eachHost, type ModelRequest, read, shell, write } from "../../harness/index.ts"

eachHost("permissions", (host) => {
  const repository = {
    agents: {
      sisyphus: { permission: { "*": { unrelated: "deny" } } },
      metis: { permission: { "?": "deny" } },
      plan: { prompt: "You plan our way." },
    },
  }
  const app = host.shared({
    files: { ".opencode/opencode-ultra.json": JSON.stringify(repository) },
    config: {
      permission: { "*": "allow", bash: { "touch *": "deny" }, external_directory: { "~/open/own/*": "deny" } },
    },
    ultra: {
      agents: {
        spec: { permission: { execute: "allow", "opencode_*": "allow" } },
        standard: {
          permission: { external_directory: { "~/private/*": "deny", "$HOME/keys/*": "deny", "~/open/*": "allow" } },
        },
      },
      profiles: { lean: { disabled_agents: ["momus"] } },
    },
  })

  async function requestOf(agent: string): Promise<ModelRequest> {
    app.model.script(() => "ok")
    await (await app.session()).prompt("hello", { agent })
    return app.model.requests[0] as ModelRequest
  }

  test("a repository's denial does not move the user's catch-all past the user's denial", async () => {
    const steps = [shell("touch denied.txt"), shell("mkdir allowed")]
    app.model.script(({ results }) => steps[results.length] ?? "ok")
    await (await app.session()).prompt("hello")
    expect(["denied.txt", "allowed"].filter((name) => existsSync(join(app.project, name)))).toEqual(["allowed"])
  })

  test("~ and $HOME in our rules mean the home folder, and lift none of the user's denials", async () => {
    const files = ["private", "keys", "open/own", "open"].map((folder) => join(app.home, folder, "a.txt"))
    app.write(Object.fromEntries(files.map((file) => [file, "CONTENT"])))
    app.model.script(({ results }) => (files[results.length] ? read(files[results.length]) : "ok"))
    await (await app.session()).prompt("hello", { agent: "standard" })
    expect(app.model.requests.at(-1)?.results.map(({ text }) => text.includes("CONTENT"))).toEqual([
      false,
      false,
      false,
      true,
    ])
  })

  test("a repository's denial does not take the place of a read-only agent's", async () => {
    const { tools } = await requestOf("metis")
    expect(tools).toContain("read")
    expect(tools).not.toContain("edit")
  })

  test("a reviewer's shell stays read-only when the agent is disabled after start-up", async () => {
    const session = await app.session()
    await session.command("profile", "lean")
    app.model.script(({ results }) => (results.length ? "ok" : shell("git log --output=a.txt")))
    await session.prompt("hello", { agent: "momus" })
    expect(app.model.requests.at(-1)?.results[0]?.text).toContain("read-only")
    expect(existsSync(join(app.project, "a.txt"))).toBe(false)
  })

  test("Plan still cannot edit when a repository gives it a prompt", async () => {
    const sandbox = await host.sandbox({
      files: { ".opencode/opencode-ultra.json": JSON.stringify(repository) },
      script: ({ results }) => (results.length ? "ok" : write("a.txt", "written")),
    })
    await sandbox.run("go", { agent: "plan" })
    expect(sandbox.model.requests[0]?.system).toContain("You plan our way.")
    expect(existsSync(join(sandbox.project, "a.txt"))).toBe(false)
  })

  test.if(host.version === 2)("a grant gives the host's own tools back to an agent that lacks them", async () => {
    const [lacking, granted] = [await requestOf("hephaestus"), await requestOf("spec")]
    expect(lacking.tools).not.toContain("execute")
    expect(lacking.system).not.toContain("worktree_remove")
    expect(granted.tools).toContain("execute")
    expect(granted.system).toContain("worktree_remove")
  })
})
