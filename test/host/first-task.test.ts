import { describe, expect, test } from "bun:test"
import { readFileSync, rmSync } from "node:fs"
import { join } from "node:path"
import { startCli } from "../../harness/cli.ts"
import { installedSdk } from "../../harness/config.ts"
import { call, eachHost, type Sandbox, type Script, write } from "../../harness/index.ts"
import { root } from "../../harness/paths.ts"
import { openTerminal, tmux } from "../../harness/terminal.ts"
import { tasks } from "./team.ts"

if (!tmux) console.warn("The guide's test is skipped: tmux is not installed.")

const script: Script = ({ parentID, firstUser, results }) => {
  const name = firstUser.split("\n")[0]
  if (results.length > 0) return parentID ? "Mended." : "Both pass now."
  if (parentID) return write(`${name}.txt`, `mended ${name}\n`)
  const writers = ["left", "right"].map((id) => ({ id, check: `grep -q mended ${id}.txt` }))
  return call("spawn_agent", tasks(writers))
}

/** `~` is spelled out, so that Bun keeps the developer's registry and cache. */
async function installAsTheReadmeSays({ home, configDir, env }: Sandbox) {
  for (const file of Object.keys(installedSdk)) rmSync(join(configDir, file))
  const commands = readFileSync(join(root, "README.md"), "utf8")
    .match(/## Install.*?```sh\n(.*?)\n```/s)[1]
    .replaceAll("~", `'${home}'`)
  await Bun.$`sh -ec ${`${commands} --yes`}`
    .cwd(root)
    .env({ ...process.env, XDG_CONFIG_HOME: env.XDG_CONFIG_HOME })
    .quiet()
}

describe.skipIf(!tmux)("under tmux", () => {
  eachHost("the README and the guide", (host) => {
    test("lead from the install to verified work, its diff and its undo", async () => {
      const files = { "left.txt": "broken\n", "right.txt": "broken\n", "notes.txt": "old\n" }
      const app = await host.sandbox({ plugins: [], files, script })
      await installAsTheReadmeSays(app)
      app.write({ "notes.txt": "my own edit\n" })
      const changed = () => app.git("diff", "--name-only").split("\n")
      using terminal = openTerminal(app, 140, 60)
      await terminal.see("Sisyphus")

      await terminal.enter("ultrawork make the failing tests pass")
      await terminal.see("Both pass now.", "2 verified")
      expect(changed()).toEqual(["left.txt", "notes.txt", "right.txt"])

      await terminal.enter("/run-diff left")
      expect(await terminal.see("+mended left")).not.toContain("my own edit")

      await terminal.enter("/run-undo right")
      await terminal.see("Undone.")
      expect(changed()).toEqual(["left.txt", "notes.txt"])

      const entry = join(app.configDir, "node_modules/.bin/opencode-ultra")
      expect(await startCli(app, ["undo", "--yes"], { entry }).ended).toMatchObject({ code: 0 })
      expect(changed()).toEqual(["notes.txt"])
      expect(app.read("notes.txt")).toBe("my own edit\n")
    })
  })
})
