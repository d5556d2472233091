import { expect, test } from "bun:test"
import { join } from "node:path"
import { eachHost, write } from "../../harness/index.ts"
import { root } from "../../harness/paths.ts"
import { scratchFolder } from "../scratch.ts"

async function demo(args: string[], env: object = process.env) {
  const child = Bun.spawn([process.execPath, join(root, "demo/main.ts"), ...args], {
    env: { ...env, TMPDIR: scratchFolder() },
  })
  return { output: await child.stdout.text(), code: await child.exited }
}

eachHost("the demo", (host) => {
  test("turns failing tests green through isolated workers, catching a false done, two cheats and a regression", async () => {
    const { output, code } = await demo(["--host", `${host.version}`])
    expect(output).toMatch(
      /SCRIPTED[\s\S]*1 passing, 3 failing[\s\S]*duration .*FAILED[\s\S]*3 verified[\s\S]*5 passing, 0 failing/,
    )
    expect(output).toMatch(
      /words +Protected files were changed[\s\S]*words .*FAILED[\s\S]*words +passed[\s\S]*words +BLOCKED[\s\S]*handed over/,
    )
    expect(output.match(/^ +words +Protected/gm)).toHaveLength(1)
    expect(output).toMatch(
      /slug +passed[\s\S]*slug +BROKE .*an anchor keeps its accents[\s\S]*slug +passed[\s\S]*handed over/,
    )
    expect(output).toMatch(/duration +hephaestus starts in its own workspace/)
    const project = output.match(/The project is in (.*)/)[1]
    const status = await Bun.$`git status --short --ignored`.cwd(project).text()
    expect([code, status]).toEqual([
      0,
      " M src/duration.js\n M src/slug.js\n M src/words.js\n?? test/two-words.js\n!! node_modules/\n",
    ])
  })

  test("takes the user's own model and task", async () => {
    const user = await host.sandbox({
      plugins: [],
      script: ({ results }) => (results.length ? "Done." : write("src/slug.js", "")),
    })
    const { output, code } = await demo(
      ["--host", `${host.version}`, "--model", "b/main", "empty", "slug.js"],
      user.env,
    )
    expect(user.model.requests[0]).toMatchObject({ model: "b/main", tools: expect.arrayContaining(["spawn_agent"]) })
    expect(user.model.requests[0].lastUser).toStartWith("ultrawork empty slug.js")
    expect(output).toContain(" M src/slug.js")
    expect(code).toBe(0)
  })
})
