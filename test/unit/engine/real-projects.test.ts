// Slow: it installs and builds in many workspaces.

import { describe, expect, test } from "bun:test"
import { existsSync, readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { freePort } from "../../../harness/sandbox.ts"
import { scratchFolder, writeFiles } from "../../scratch.ts"
import { bunWorkspaces, canCompile, makeProject, npmWorkspaces, pnpmProject, pythonProject } from "../../shapes.ts"
import { meeting, project } from "./careless.ts"

const FILES = { "a.txt": "one\n" }
const writeOwnFile = ({ name, write }) => write({ [`${name}.txt`]: name })
/** A task whose check also needs the file that the task writes, as a check must to verify anything. */
const withOwnFile = (id: string, check = "true") => ({ id, check: `${check} && test -e ${id}.txt` })

describe("with no config", () => {
  const shapes = { pnpmProject, npmWorkspaces, bunWorkspaces, pythonProject, ...(canCompile && { makeProject }) }
  test.each(Object.entries(shapes))("%s lands correct work and refuses broken work", async (_name, build) => {
    const made = project({}, ({ name, write }) =>
      write(name === "other" ? { "other.txt": "1" } : { [shape.source]: shape[name] }),
    )
    const shape = build(made.folder)
    made.commit()
    const { check } = shape
    const tasks = [{ id: "correct", check }, { id: "broken", check }, withOwnFile("other", check)]
    await made.isolate(...tasks.map((task) => ({ ...task, maxIterations: 1 })))
    // The correct change passed before too, so it is verified only where the runner says what it loaded.
    expect(["correct", "broken", "other"].map((id) => made.outcome(id).status)).toEqual([
      expect.stringMatching(/^(verified|done)$/),
      "failed",
      "verified",
    ])
    expect([made.read(shape.source), made.git("status", "--short")]).toEqual([
      shape.correct,
      ` M ${shape.source}\n?? other.txt`,
    ])
  })

  test("nothing in the environment of a check names the checkout", async () => {
    const { isolate, folder, latest } = project(FILES, writeOwnFile)
    process.env.ULTRA_TEST_PATH = join(folder, "tools")
    await isolate({ id: "x", check: "env | grep -e ULTRA -e PWD" }).finally(() => delete process.env.ULTRA_TEST_PATH)
    const outputs = latest()
      .tasks.get("x")
      .checks.map(({ output }) => output)
    expect(outputs).toEqual([expect.stringMatching(/^(?=.*ULTRA_TEST_PATH)(?=.*ULTRA_PORT=2)/s)])
    expect(outputs.join()).not.toContain(folder)
  })

  test("a folder above the limit is not copied, and the report says so once", async () => {
    const { isolate, folder } = project({ ".gitignore": "node_modules" }, writeOwnFile, { worktree: { maxCopyMb: 1 } })
    writeFiles(folder, { "node_modules/big/index.js": "x".repeat(2 ** 21) })
    const report = await isolate(...["x", "y"].map((id) => withOwnFile(id, "test ! -e node_modules")))
    expect(report.match(/2 verified|Workspaces lack node_modules.*1 MB/g)).toHaveLength(2)
  })
})

describe("what is installed and built", () => {
  test("a sibling's dist is rebuilt, so a broken source cannot pass on the old one, nor a mended one fail on it", async () => {
    const made = project({}, ({ name, turn, write }) =>
      write({ "packages/numbers/src.js": `exports.two = ${turn > 0 ? "4 / 2" : name}\n` }),
    )
    const { check } = npmWorkspaces(made.folder)
    const scripts = { build: "cp src.js dist/index.js" }
    writeFiles(made.folder, {
      "packages/numbers/package.json": JSON.stringify({ name: "numbers", main: "dist/index.js", scripts }),
      "packages/numbers/src.js": "exports.two = 2\n",
    })
    made.commit()
    expect(await made.isolate({ id: "4", check })).toMatch(/4: done.*\n.*2 iterations/)
    await made.isolate({ id: "3", check, maxIterations: 1 }, { id: "1+1", check })
    expect([made.outcome("3").cause, made.outcome("1+1").status]).toEqual(["check", "done"])
    expect([made.read("packages/numbers/dist/index.js"), made.outcome("3").changes.notices]).toEqual([
      "exports.two = 2\n",
      undefined,
    ])
  })

  describe("broken work does not pass on the copied dist", () => {
    const build = "cp src/* dist/"
    const main = "dist/index.js"
    const check = "grep good dist/index.js && grep good dist/util.js"

    function built(manifest: object, change: string, files = {}) {
      const sources = {
        "package.json": JSON.stringify({ name: "p", ...manifest }),
        "src/index.js": "good",
        "src/util.js": "good",
      }
      const made = project({ ...sources, ".gitignore": "dist/*.js", "dist/README": "", ...files }, ({ sh }) =>
        sh(change),
      )
      writeFiles(made.folder, { "dist/index.js": "good", "dist/util.js": "good" })
      return made
    }

    test.each([
      ["the script is named compile", { main, scripts: { compile: build } }, "echo broken > src/index.js"],
      ["no manifest field points at it", { scripts: { build } }, "echo broken > src/index.js"],
      ["a source is deleted and the build does not clean", { main, scripts: { build } }, "rm src/util.js"],
    ])("when %s", async (_when, manifest, change) => {
      const made = built(manifest, `if test -e tried; then git checkout -q main src; else ${change}; touch tried; fi`)
      expect(await made.isolate({ id: "x", check: `${check} && test -e dist/README && test -e tried` })).toMatch(
        /x: verified.*\n.*2 iterations/,
      )
    })

    test("when no script builds it, and the child is told", async () => {
      const { isolate, prompts } = built({ main }, "echo broken > src/index.js")
      expect(await isolate({ id: "x", check, maxIterations: 2 })).toContain("failed (check)")
      expect(prompts[1]).toContain("stale copy of dist/index.js was removed")
    })

    test("unless .worktreeinclude lists it, for a build that cannot run here", async () => {
      const { isolate } = built({ main, scripts: { build: "false" } }, "touch src/new.js", {
        ".worktreeinclude": "dist",
      })
      expect(await isolate({ id: "x", check: `${check} && test -e src/new.js` })).toMatch(
        /`npm run build` failed[\s\S]*x: verified/,
      )
    })
  })

  test("output that only an uncommitted rule ignores is not the child's work", async () => {
    const { isolate, folder, outcome } = project(FILES, writeOwnFile)
    writeFiles(folder, { ".gitignore": "dist\n", "dist/app.js": "built" })
    await isolate(withOwnFile("x", "test -e dist/app.js"))
    expect(outcome("x")).toMatchObject({ status: "verified", changes: { files: ["x.txt"] } })
  })

  async function needingPackage(version: (tarball: string) => string) {
    const source = scratchFolder({ "package.json": '{"name":"pad","version":"1.0.0"}', "index.js": "" })
    await Bun.$`npm pack --silent`.cwd(source).quiet()
    const manifest = JSON.stringify({ dependencies: { pad: version(join(source, "pad-1.0.0.tgz")) } })
    return project({ "package.json": "{}", ".gitignore": "node_modules", ".npmrc": "offline=true" }, (hands) =>
      hands.name === "add" ? hands.write({ "package.json": manifest }) : writeOwnFile(hands),
    )
  }
  const check = "node -e \"require('pad')\""

  test("a new dependency is installed for its task and later ones, and the user is told", async () => {
    const { isolate, folder, git } = await needingPackage((tarball) => `file:${tarball}`)
    expect(await isolate({ id: "add", check })).toMatch(/In the checkout, run: npm install[\s\S]*add: verified/)
    expect(await isolate(withOwnFile("later", check))).toContain("later: verified")
    expect([existsSync(join(folder, "node_modules")), git("ls-files", "--others", "*lock*")]).toEqual([false, ""])
  })

  test("a dependency that cannot be installed goes back to the child", async () => {
    const { isolate, prompts } = await needingPackage(() => "file:missing.tgz")
    expect(await isolate({ id: "add", check: "true", maxIterations: 2 })).toContain("failed (check)")
    expect(prompts[1]).toContain("This check failed: npm install")
  })

  test("an install goes through the shell permission", async () => {
    const { isolate, call } = await needingPackage((tarball) => `file:${tarball}`)
    const asked: string[] = []
    call.permit = async ({ patterns }) => {
      if (patterns[0].startsWith("npm install") && asked.push(patterns[0])) throw new Error("No.")
    }
    expect(await isolate({ id: "add", check: "test ! -e node_modules" })).toMatch(/npm install.* was not permitted/)
    expect(asked).toHaveLength(1)
  })
})

describe("worktree.setup", () => {
  test.each([
    ['ln -s "$OPENCODE_ULTRA_PROJECT/node_modules" node_modules', false],
    ['rm -rf node_modules && ln -s "$OPENCODE_ULTRA_PROJECT/node_modules" node_modules', false],
    ['rm -r node_modules && cp -R "$OPENCODE_ULTRA_PROJECT/node_modules" node_modules', true],
  ])("%s works or is refused, and leads nowhere near the user's packages", async (setup, works) => {
    const made = project(
      {},
      ({ name, sh, write }) =>
        name === "broken"
          ? write({ [shape.source]: shape.broken })
          : sh("rm -rf node_modules/*/ node_modules/*; touch x"),
      { worktree: { setup } },
    )
    const shape = npmWorkspaces(made.folder)
    made.commit()
    await made.isolate({ id: "broken", check: shape.check, maxIterations: 1 }, { id: "wipes" })
    const [broken, wipes] = ["broken", "wipes"].map(made.outcome)
    if (works) expect([broken.cause, wipes.changes.files.includes("x")]).toEqual(["check", true])
    else
      expect(wipes).toMatchObject({
        status: "failed",
        detail: expect.stringContaining("worktree.setup linked node_modules"),
      })
    expect(readdirSync(join(made.folder, "node_modules")).sort()).toEqual(["app", "equal", "numbers", "sums"])
  })

  test("alone is told the user's folder, and a check its own", async () => {
    const worktree = { setup: 'printf %s "$OPENCODE_ULTRA_PROJECT" > told' }
    const { isolate, folder, latest } = project(FILES, writeOwnFile, { worktree })
    const check = 'test "$OPENCODE_ULTRA_PROJECT" = "$PWD" && cat told'
    await isolate({ id: "x", check })
    expect(latest().tasks.get("x").checks).toMatchObject([{ passed: true, output: folder }])
  })

  const SERVER = `require("node:http").createServer((_, response) => response.end("up"))
    .listen(process.env.OPENCODE_ULTRA_PORT, "127.0.0.1", () => require("node:fs").writeFileSync("up", ""))
  setTimeout(process.exit, 60_000)`
  const DETACHED = `node -e 'child_process.spawn("node", ["server.js"], { detached: true, stdio: "ignore" }).unref()';`
  const ASK = `node -e 'fetch("http://127.0.0.1:" + process.env.OPENCODE_ULTRA_PORT).then(() => process.exit())'`

  test.each([
    ["as a daemon", DETACHED],
    ["as a job", "node server.js &"],
  ])("may start a server %s, which lasts through every turn and check, and no longer", async (_how, start) => {
    const ports = join(scratchFolder(), "ports")
    const setup = `echo $OPENCODE_ULTRA_PORT >> '${ports}'; ${start} until test -e up; do sleep 0.05; done`
    const { isolate, folder } = project(
      { "server.js": SERVER, ".gitignore": "node_modules" },
      ({ turn, write }) => write({ [`turn-${turn}`]: "" }),
      { worktree: { setup }, safety: { checkTimeoutMs: 20_000 } },
    )
    writeFiles(folder, { "node_modules/a/index.js": "" })
    expect(await isolate({ id: "x", check: `${ASK} && test -e turn-1` })).toMatch(/x: verified.*\n.*2 iterations/)
    const used = readFileSync(ports, "utf8").trim().split("\n")
    const answers = await Promise.all(used.map((port) => fetch(`http://127.0.0.1:${port}`).then(Boolean, () => false)))
    expect(new Set(answers)).toEqual(new Set([false]))
  })

  test("is the one in the config now when a run is resumed", async () => {
    const { isolate, runs, app } = project(FILES, writeOwnFile, { worktree: { setup: "false" } })
    expect(await isolate(withOwnFile("x", "test -e ready"))).toContain("failed (setup)")
    app.config().worktree.setup = "touch ready"
    expect(await runs({ action: "resume" })).toContain("x: verified")
  })
})

describe("git as people set it up", () => {
  async function landsTwo({ spawn, git }: ReturnType<typeof project>, check = "true") {
    const tasks = ["x", "y"].map((id) => ({ id, check: `${check} && ls ${id}.*` }))
    expect(await spawn(tasks, { land: "commits" })).toContain("2 verified")
    expect([git("ls-files", "x.*", "y.*").split("\n").length, git("status", "--short")]).toEqual([2, ""])
  }

  test.each([
    ["merge.verifySignatures", "git config merge.verifySignatures true"],
    ["a branch named ultra", "git branch ultra"],
    [
      "a shallow clone",
      "git commit -q --allow-empty -m Two; git rev-parse HEAD > .git/shallow; git reflog expire --expire=all --all; git gc -q --prune=now",
    ],
    ["a split index and autocrlf", "git config core.splitIndex true; git config core.autocrlf true"],
    ["a detached HEAD", "git checkout -q --detach"],
    [
      "SHA-256",
      "rm -rf .git; git init -q --object-format=sha256; git add .; git -c user.name=A -c user.email=a@example.com commit -qm One",
    ],
  ])("work lands with %s", async (_what, command) => {
    const meet = meeting(2)
    const made = project(FILES, (hands) => meet().then(() => writeOwnFile(hands)))
    await made.sh(command)
    await landsTwo(made)
  })

  test("changes land with signed commits and a hook that refuses", async () => {
    const { sh, isolate, read } = project(FILES, writeOwnFile)
    await sh("git config commit.gpgSign true; printf 'exit 1' > .git/hooks/pre-commit; chmod +x .git/hooks/*")
    expect([await isolate(withOwnFile("x")), read("x.txt")]).toEqual([expect.stringContaining("x: verified"), "x"])
  })

  test("a workspace is whole after the user ends a sparse checkout", async () => {
    const { isolate, git } = project({ "one/a.txt": "a", "two/b.txt": "b" }, writeOwnFile)
    git("sparse-checkout", "set", "one")
    expect(await isolate(withOwnFile("x", "test ! -e two"))).toContain("x: verified")
    git("sparse-checkout", "disable")
    expect(await isolate(withOwnFile("y", "test -e two/b.txt"))).toContain("y: verified")
  })

  test("core.hooksPath, which pre-commit refuses, is set only to override the user's", async () => {
    const seen: string[] = []
    const { isolate, git } = project(FILES, async ({ sh, directory }) =>
      seen.push((await sh("git config core.hooksPath")).replace(directory, "")),
    )
    await isolate({ id: "x" })
    git("config", "core.hooksPath", "theirs")
    await isolate({ id: "y" })
    expect(seen).toEqual(["", "/.git/hooks"])
  })

  test.if(Boolean(Bun.which("git-crypt")))("git-crypt's files are open in a workspace and land encrypted", async () => {
    const made = project({}, async ({ name, sh }) => sh(`cp plain.secret ${name}.secret`))
    await made.sh("git-crypt init; echo '*.secret filter=git-crypt' > .gitattributes; echo hidden > plain.secret")
    made.commit()
    await landsTwo(made, "grep hidden plain.secret")
    expect([made.read("x.secret"), made.git("cat-file", "blob", "HEAD:x.secret").includes("GITCRYPT")]).toEqual([
      "hidden\n",
      true,
    ])
  })

  test.if(Boolean(Bun.which("git-lfs")))("LFS files are whole in a workspace, and new ones arrive", async () => {
    const made = project({}, ({ name, sh }) => sh(`cat old.bin > ${name}.bin; echo ${name} >> ${name}.bin`))
    await made.sh("git lfs install --local; git lfs track '*.bin'; echo large > old.bin")
    made.commit()
    await landsTwo(made, "grep large old.bin")
    expect([made.read("x.bin"), made.git("cat-file", "blob", "HEAD:x.bin")]).toEqual([
      "large\nx\n",
      expect.stringContaining("oid sha256:"),
    ])
  })
})

describe("ports", () => {
  const listen = (port: string) =>
    `node -e "require('net').createServer().listen(${port}, '127.0.0.1', () => setTimeout(process.exit, 300))"`

  test("three checks on one fixed port all pass, and no child is blamed", async () => {
    const meet = meeting(3)
    const { isolate, prompts } = project(FILES, (hands) => writeOwnFile(hands).then(meet))
    const check = listen(freePort())
    expect(await isolate(...["x", "y", "z"].map((id) => withOwnFile(id, check)))).toContain("3 verified")
    expect(prompts).toHaveLength(3)
  })

  test("each workspace has a port of its own", async () => {
    const meet = meeting(3)
    const ports = new Set<string>()
    const { isolate } = project(FILES, async ({ sh }) => ports.add(await sh("echo $OPENCODE_ULTRA_PORT")) && meet())
    await isolate({ id: "x" }, { id: "y" }, { id: "z" })
    expect([...ports]).toEqual(Array(3).fill(expect.stringMatching(/^\d{5}$/)))
  })
})
