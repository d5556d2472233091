import { expect, test } from "bun:test"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { allHosts, shell } from "../../harness/index.ts"
import { sandboxProblem } from "../../src/workspace/sandbox/launcher.ts"
import { answerTo, requestsOf, scriptTeam, spawnOrder, steps } from "./team.ts"

const hasNone = process.platform !== "linux" || (await sandboxProblem()) !== undefined

allHosts("a writer, with no options", (host) => {
  const app = host.shared({
    files: { ".gitignore": ".env\n", "a.txt": "one\n" },
    config: { permission: { bash: { "*": "allow", "touch denied*": "deny" } } },
  })
  const seenBy = (name: string) =>
    requestsOf(app, name)
      .at(-1)
      .results.map(({ text }) => text.trim())

  test.skipIf(hasNone)("cannot reach the checkout by a computed path, and is told where to write", async () => {
    app.write({ ".env": "KEY=1", "a.txt": "draft\n", "clean.sh": `rm '${app.project}/.env'` })
    app.write({
      "own.sh":
        'git reset -q --hard && rm "$(mktemp)" && mkdir -p ~/.npm/x && echo "new$OPENCODE_ULTRA_LAUNCHER" > b.txt',
    })
    scriptTeam(app, { tidy: steps([shell("sh clean.sh"), shell("sh own.sh"), shell("touch denied.txt")]) })
    await answerTo(app.session(), spawnOrder([{ id: "tidy" }]))
    expect(seenBy("tidy")[0]).toMatch(/Permission denied.*Write in your own copy of the project, \S+workspaces/s)
    expect([".env", "a.txt", "b.txt"].map(app.read)).toEqual(["KEY=1", "draft\n", "new\n"])
    expect(existsSync(join(app.project, "denied.txt"))).toBe(false)
  })
})
