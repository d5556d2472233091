import { expect, test } from "bun:test"
import { chmodSync, existsSync, mkdirSync, symlinkSync } from "node:fs"
import { delimiter, join } from "node:path"
import { eachHost, type Sandbox, write } from "../../harness/index.ts"
import { answerTo, order, scriptTeam, spawnOrder, steps } from "./team.ts"

const options = { prefix: "ultra 作業 ", files: { "a.js": "greet(1)\n" } }
const search = order("ast_search", { pattern: "greet($A)" })

function dataFolderOf(app: Sandbox): string {
  return join(app.env.XDG_DATA_HOME, "opencode-ultra")
}

eachHost("In folders with spaces and Japanese", (host) => {
  test("a corrupt journal is named and kept, isolated work lands, and the sg on PATH is never run", async () => {
    const app = await host.sandbox(options)
    const [journal, sg] = [join(dataFolderOf(app), "journal.sqlite"), join(app.home, "bin", "sg")]
    app.write({ [journal]: "garbage ".repeat(999), [sg]: '#!/bin/sh\n: > "$0.ran"\n' })
    chmodSync(sg, 0o755)
    scriptTeam(app, { apart: steps([write("新 file.txt", "new")]) })
    const server = await app.serve({ PATH: join(app.home, "bin") + delimiter + app.env.PATH })
    const session = await server.session()

    const report = await answerTo(session, spawnOrder([{ id: "apart", check: "ls 新*" }]))
    expect(report).toMatch(/journal.sqlite cannot be used \(file is not a database\)[\s\S]*## apart: verified/)
    expect([app.read("新 file.txt"), app.git("ls-files")]).toEqual(["new", "a.js"])
    expect(app.read(journal)).toBe("garbage ".repeat(999))
    expect(await answerTo(session, search)).toContain("greet(1)")
    expect(existsSync(`${sg}.ran`)).toBe(false)
  })

  test("with no git and no data folder, the chat and tasks in place work, and isolate says what it lacks", async () => {
    const app = await host.sandbox(options)
    const bin = join(app.home, "bin")
    mkdirSync(bin)
    for (const name of ["sh", "bash", "ls", "rg"]) symlinkSync(Bun.which(name, { PATH: app.env.PATH }), join(bin, name))
    app.write({ [dataFolderOf(app)]: "A file in its place" })
    scriptTeam(app, { here: steps([write("new.txt", "new")]) })
    const session = await (await app.serve({ PATH: bin })).session()

    expect(await answerTo(session, "hello")).toBe("Heard: hello")
    expect(await answerTo(session, spawnOrder([{ id: "here", check: "ls new.txt" }]))).toMatch(
      /cannot be resumed[\s\S]*## here: done, not verified: `ls new.txt` passed, but there is no evidence[\s\S]*Files changed: new.txt/,
    )
    expect(await answerTo(session, spawnOrder([{ id: "here", isolate: true }]))).toContain("isolate needs git")
    expect(app.read(dataFolderOf(app))).toBe("A file in its place")
  })
})
