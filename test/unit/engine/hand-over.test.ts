// Slow: it makes many workspaces, some in other processes.

import { describe, expect, test } from "bun:test"
import { chmodSync, closeSync, existsSync, openSync, readdirSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { storeFolder } from "../../../src/base/paths.ts"
import { removeOldFolders } from "../../../src/engine/recovery.ts"
import { scratchFolder, writeFiles } from "../../scratch.ts"
import { inAnotherProcess } from "./another-process.ts"
import { project } from "./careless.ts"
import { midMove } from "./mid-move.ts"
import { gitCommandsIn, LINES, onDisk } from "./user.ts"

const X = [{ id: "x" }]
const replace = (file: string, old: string, text: string) =>
  `sed s/${old}/${text}/ ${file} > new; cat new > ${file}; rm new`

describe.each(["changes", "commits"])("as %s", (land) => {
  test("what a clean filter strips stays in the user's file, and comes back with a deleted one", async () => {
    const made = project({ ".gitattributes": "*.nb filter=strip\n" }, ({ sh }) =>
      sh(`${replace("a.nb", "9", "nine")}; rm b.nb; mv c.nb moved.nb`),
    )
    made.git("config", "filter.strip.clean", "grep -v ^output")
    const notebook = LINES.replace("2", "2\noutput 42")
    writeFiles(made.folder, { "a.nb": notebook, "b.nb": "b\noutput b\n", "c.nb": "c\noutput c\n" })
    made.commit()
    const before = onDisk(made.folder)
    await made.spawn(X, { land })
    expect([made.read("a.nb"), made.read("moved.nb")]).toEqual([notebook.replace("9", "nine"), "c\noutput c\n"])
    await made.runs({ action: "undo" })
    expect(onDisk(made.folder)).toEqual(before)
  })

  test("modes, line ends and bytes that are not UTF-8 are kept, and undo and apply restore them exactly", async () => {
    const made = project({ ".gitattributes": "* text=auto\n" }, ({ sh }) =>
      sh("echo more | tee -a own dos mixed latin tool; chmod +x tool; rm gone; mv old renamed"),
    )
    const texts = { dos: "1\r\n2\r\n", mixed: "1\r\n2\n3\r\n", gone: "1\r\n2\n", own: "own\n", old: "old\n", tool: "" }
    writeFiles(made.folder, texts)
    writeFileSync(join(made.folder, "latin"), "caf\xe9\r\n", "latin1")
    for (const file of [...Object.keys(texts), "latin"]) chmodSync(join(made.folder, file), 0o600)
    made.commit()
    const before = onDisk(made.folder)
    await made.spawn(X, { land })
    const after = onDisk(made.folder)
    expect(after).toEqual({
      ".gitattributes": before[".gitattributes"],
      dos: "600 1\r\n2\r\nmore\r\n",
      mixed: "600 1\r\n2\n3\r\nmore\r\n",
      latin: "600 caf\xe9\r\nmore\r\n",
      own: "600 own\nmore\n",
      renamed: "600 old\n",
      tool: "700 more\n",
    })
    await made.runs({ action: "undo" })
    expect([onDisk(made.folder), made.git("diff", "HEAD")]).toEqual([before, ""])
    await made.runs({ action: "apply" })
    expect(onDisk(made.folder)).toEqual(after)
  })

  test("core.autocrlf and core.safecrlf fail no task", async () => {
    const made = project({}, ({ sh }) => sh("echo more >> a; echo new > b"))
    writeFiles(made.folder, { a: "1\r\n" })
    made.git("config", "core.autocrlf", "true")
    made.commit()
    made.git("config", "core.safecrlf", "true")
    await made.spawn(X, { land })
    expect([made.read("a"), made.read("b")]).toEqual(["1\r\nmore\r\n", "new\r\n"])
  })

  // Only a disk that ignores case makes this hard, such as macOS has.
  test("a rename that changes only the case arrives, and is undone", async () => {
    const made = project({ "readme.md": "1\n", "lib/a": "2\n" }, ({ sh }) =>
      sh("mv readme.md t; mv t README.md; mv lib t; mv t Lib"),
    )
    const before = onDisk(made.folder)
    await made.spawn(X, { land })
    expect(Object.keys(onDisk(made.folder)).sort()).toEqual(["Lib", "Lib/a", "README.md"])
    await made.runs({ action: "undo" })
    expect([onDisk(made.folder), made.git("status", "--short")]).toEqual([before, ""])
  })
})

describe("300 files", () => {
  const names = Array.from({ length: 300 }, (_, index) => `f${1000 + index}`)
  const all = (text: (name: string) => string) => Object.fromEntries(names.map((name) => [name, text(name)]))
  const append = `(directory) => { for (const name of ${JSON.stringify(names)}) fs.appendFileSync(directory + "/" + name, "theirs\\n") }`
  const dieOnce = (condition: string) => `midMove(() => ${condition}, die)`
  const hasArrived = 'fs.readFileSync("f1100", "utf8").includes("theirs")'
  const arrived = (folder: string) => Object.values(onDisk(folder)).filter((text) => text.includes("theirs")).length

  function expectHalfMoved(read: (name: string) => string) {
    const moved = names.filter((name) => read(name).includes("theirs")).length
    expect([moved > 0, moved < names.length]).toEqual([true, true])
  }

  test.each(["changes", "commits"])("all arrive as %s after a kill in mid-move, and all come back", async (land) => {
    const made = project(land === "commits" ? all((name) => `${name}\n`) : {}, () => {})
    writeFiles(
      made.folder,
      all((name) => `${name}\n`),
    )
    const before = onDisk(made.folder)
    await inAnotherProcess(
      made.folder,
      `await team((directory) => { (${append})(directory); ${dieOnce(hasArrived)} }).spawn([{ id: "x" }], { land: "${land}" })`,
    )
    expectHalfMoved(made.read)
    // Whichever comes first takes the move back: OpenCode's start, or the resume.
    if (land === "commits") {
      await removeOldFolders(made.app.project.repository)
      expect([onDisk(made.folder), made.git("status", "--short")]).toEqual([before, ""])
    }
    await made.runs({ action: "resume" })
    expect(names.map(made.read)).toEqual(names.map((name) => `${name}\ntheirs\n`))
    expect([arrived(made.folder), made.prompts]).toEqual([300, []])
    await made.runs({ action: "undo" })
    expect([onDisk(made.folder), made.git("diff", "--cached")]).toEqual([before, ""])
  })

  test("a killed undo is taken back around what the user has typed since, and can be made again", async () => {
    const made = project(
      all(() => LINES),
      ({ sh }) => sh("for file in f*; do echo theirs >> $file; done"),
    )
    await made.spawn(X)
    const undo = `await team(() => {}).runs({ action: "undo", run: "${made.latest().id}" })`
    await inAnotherProcess(made.folder, `${dieOnce(`!${hasArrived}`)}; ${undo}`)
    expectHalfMoved(made.read)
    const typed = ["f1000", "f1299"]
    for (const name of typed) writeFiles(made.folder, { [name]: made.read(name).replace("1", "mine") })
    await made.runs({ action: "undo" })
    expect(names.map(made.read)).toEqual(names.map((name) => LINES.replace("1", typed.includes(name) ? "mine" : "1")))
    expect(readdirSync(made.folder)).toHaveLength(301)
  })

  test("that the user's formatter has touched are undone with a few git commands", async () => {
    const made = project(
      all((name) => `${LINES}${name}\n`),
      ({ sh }) => sh("for file in f*; do echo theirs >> $file; done"),
    )
    await made.spawn(X)
    writeFiles(
      made.folder,
      all((name) => `// header\n${made.read(name)}`),
    )
    expect(await gitCommandsIn(() => made.runs({ action: "undo" }))).toBeLessThan(150)
    expect(names.map(made.read)).toEqual(names.map((name) => `// header\n${LINES}${name}\n`))
  })
})

const onSmallDisk = (folder: string, ...command: string[]) => [
  ...["unshare", "--map-root-user", "--mount", "sh", "-c"],
  'mount -t tmpfs -o size=2m tmpfs "$0" && cp -a . "$0" && cd "$0" && exec "$@"',
  folder,
  ...command,
]
const canMount =
  Boolean(Bun.which("unshare")) && Bun.spawnSync(onSmallDisk(scratchFolder(), "true"), { cwd: scratchFolder() }).success

test.if(canMount).each(["changes", "commits"])(
  "a disk that fills while %s arrive leaves each file whole, and a resume brings the work",
  async (land) => {
    const { folder } = project({ a: "mine\n", z: "mine\n" }, () => {})
    const script = `
      let turns = 0
      const { spawn, runs } = team((directory) => {
        turns++
        fs.appendFileSync(directory + "/a", "small\\n")
        fs.appendFileSync(directory + "/z", "large\\n".repeat(100_000))
        fs.writeFileSync(".git/filler", Buffer.alloc(1_500_000))
      })
      const look = () => [fs.readdirSync(".").sort(), ...["a", "z"].map((file) => fs.statSync(file).size)]
      const [report, full] = [await spawn([{ id: "x" }], { land: "${land}" }), look()]
      fs.rmSync(".git/filler")
      await runs({ action: "resume" })
      console.log(JSON.stringify({ report, full, freed: look(), turns }))`
    expect(JSON.parse(await inAnotherProcess(folder, script, onSmallDisk(scratchFolder())))).toEqual({
      report: expect.stringMatching(/x: failed \(landing\).*no space[\s\S]*kept for apply/i),
      full: [[".git", "a", "z"], 5, 5],
      freed: [[".git", "a", "z"], 11, 600_005],
      turns: 1,
    })
  },
)

test.if(canMount)("a save in mid-move that fills the disk leaves all other files as they were", async () => {
  const between = Array.from({ length: 20 }, (_, index) => `m${index}`)
  const small = Object.fromEntries([...between, "z"].map((name) => [name, "mine\n"]))
  const { folder } = project({ a: "large\n".repeat(100_000), ...small }, () => {})
  const script = `
    const names = ${JSON.stringify(["a", ...between, "z"])}
    const save = () => {
      fs.writeFileSync("z", "ours\\n", { flag: "r+" })
      Bun.spawnSync(["sh", "-c", "cat /dev/zero > .git/zeros"])
    }
    const report = await team((directory) => {
      for (const name of names) fs.writeFileSync(directory + "/" + name, "theirs\\n")
      midMove(() => fs.statSync("a").size === 7, save)
    }).spawn([{ id: "x" }])
    console.log(JSON.stringify({ report, sizes: names.map((name) => fs.statSync(name).size), z: fs.readFileSync("z", "utf8") }))`
  expect(JSON.parse(await inAnotherProcess(folder, script, onSmallDisk(scratchFolder())))).toEqual({
    report: expect.stringMatching(/x: failed \(landing\).*own changes are in the way/),
    sizes: [600_000, ...Array(21).fill(5)],
    z: "ours\n",
  })
})

test("a save that had opened its file before that was replaced is not lost", async () => {
  const others = Array.from({ length: 50 }, (_, index) => `m${index}`)
  const made = project({ a: LINES, ...Object.fromEntries(others.map((name) => [name, "old\n"])) }, async ({ sh }) => {
    await sh(`${replace("a", "1", "one")}; echo new | tee ${others.join(" ")}`)
    midMove(() => made.read("a") !== LINES, save)
  })
  const editor = openSync(join(made.folder, "a"), "a")
  const save = () => writeFileSync(editor, "mine\n")
  await made.spawn(X)
  closeSync(editor)
  expect([made.read("a"), made.read("m49")]).toEqual([`${LINES.replace("1", "one")}mine\n`, "new\n"])
})

test("a child's huge log is never held in memory", async () => {
  const { folder, latest } = project({}, () => {})
  const script = `
    const megabytes = () => process.resourceUsage().maxRSS / 1024
    const logOf = (bytes) => team((cwd) => Bun.spawn(["sh", "-c", "yes line | head -c " + bytes + " > log" + bytes], { cwd }).exited)
    await logOf(1).spawn([{ id: "small" }])
    // Pieces that have been hashed are garbage. Left to the collector, up to 70 MB of them pile up.
    const { update } = Bun.CryptoHasher.prototype
    let garbage = 0
    Bun.CryptoHasher.prototype.update = function (piece, ...rest) {
      if ((garbage += piece.length) > 8e6) (garbage = 0), Bun.gc(true)
      return update.call(this, piece, ...rest)
    }
    const before = megabytes()
    await logOf(100_000_000).spawn([{ id: "x" }])
    console.log(megabytes() - before)`
  expect(Number.parseFloat(await inAnotherProcess(folder, script))).toBeLessThan(80)
  expect([latest().status, Bun.file(join(folder, "log100000000")).size]).toEqual(["succeeded", 100_000_000])
})

test("an ignored file that the child was asked for arrives, and is undone", async () => {
  const made = project({ ".gitignore": ".env*\n" }, ({ sh }) => sh("echo PORT=1 > .env.local"))
  const before = onDisk(made.folder)
  const report = await made.spawn([{ id: "x", prompt: "Create .env.local." }])
  expect([made.read(".env.local"), report.includes("git ignores them: .env.local")]).toEqual(["PORT=1\n", true])
  await made.runs({ action: "undo" })
  expect(onDisk(made.folder)).toEqual(before)
})

test("commits that reached the branch while the store could not record that are found later, and undone", async () => {
  const made = project({ a: "1\n" }, ({ write }) => write({ a: "2\n" }))
  const inMoves = (name: string) => storeFolder(made.latest().id, "moves", name)
  // A folder takes the name that the record of the move will need.
  const timer = setInterval(() => {
    if (made.prompts.length > 0 && existsSync(inMoves("pending.json"))) writeFiles(inMoves("2.json"), { file: "" })
  }, 1)
  await made.spawn(X, { land: "commits" }).finally(() => clearInterval(timer))
  expect([made.outcome("x").status, made.git("show", "HEAD:a").trim()]).toEqual(["failed", "2"])
  rmSync(inMoves("2.json"), { recursive: true })
  await made.runs({ action: "undo", run: made.latest().id })
  expect([made.read("a"), made.git("show", "HEAD:a").trim()]).toEqual(["1\n", "1"])
})
