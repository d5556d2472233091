import { expect, test } from "bun:test"
import { chmodSync, statSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { surveyEnvironment } from "../../../src/workspace/environment/survey.ts"
import { scratchFolder, writeFiles } from "../../scratch.ts"
import { LIMITS, projectOf } from "./environment-place.ts"

const filesAt = (...paths: string[]) => Object.fromEntries(paths.map((path) => [path, "x"]))

/** Ignores everything but `tracked`, so that only a path's name and content decide. */
function ignoring(paths: string[], tracked: Record<string, string> = {}) {
  const made = projectOf({ "src/index.ts": "", ...tracked })
  writeFiles(made.checkout, { ".git/info/exclude": "*\n", ...filesAt(...paths) })
  return made
}

test("what is installed and built is copied", async () => {
  const wanted = [
    ".direnv/python-3.12/pyvenv.cfg",
    ".pixi/envs/default/conda-meta/history",
    ".pnp.cjs",
    ".yarn/cache/left-pad.zip",
    "any name/lib/certifi/cacert.pem",
    "any name/pyvenv.cfg",
    "dist/credentials.js",
    "dist/node_modules/tls/test.key",
    "dist/page.html",
    "protos/v1/user_pb2.py",
    "src/_version.py",
    "src/fast.cpython-312.so",
    "src/node_modules/dotenv/.env",
    "src/sums.egg-info/PKG-INFO",
    "target/CACHEDIR.TAG",
    "vendor/autoload.php",
  ]
  const { furnished, untracked } = ignoring(wanted, { ".yarn/releases/yarn.cjs": "" })
  expect((await furnished()).lacks).toEqual([])
  expect(untracked()).toEqual(wanted)
})

test("secrets, data and other checkouts are named as lacking, and litter is not", async () => {
  const secrets = [".env", "dist/.env.production", "dist/credentials.json", "src/app.local.ts", "src/local_settings.py"]
  const others = ["anything.txt", "data/load.py", "photos/cat.png"]
  const litter = [".idea/a.js", ".opencode/node_modules/a.js", ".tox/py/pyvenv.cfg", "coverage/a.js", "debug.log"]
  const { git, furnished, untracked } = ignoring([...secrets, ...others, ...litter, "dist/a.js", "trees/fix/a.js"])
  git("init", "trees/fix")
  const lacks = Object.groupBy((await furnished()).lacks, ({ reason }) => reason)
  expect(untracked()).toEqual(["dist/a.js"])
  expect(lacks.secret?.map(({ path }) => path)).toEqual(secrets)
  expect(lacks.other?.map(({ path }) => path)).toEqual(["anything.txt", "data", "photos", "trees"])
})

test("a secret is not copied for lying near packages, or beside a script", async () => {
  const secrets = ["deps/api/.env", "private/config.js", "private/credentials.py", "private/prod.yaml"]
  const { furnished, untracked } = ignoring([...secrets, "private/deploy.py"], { "deps/api/main.py": "" })
  expect((await furnished()).lacks).toEqual(secrets.map((path) => ({ path, reason: "secret" })))
  expect(untracked()).toEqual(["private/deploy.py"])
})

test("dependencies need not be ignored, unlike the rest", async () => {
  const { checkout } = projectOf({ "src/index.ts": "" })
  writeFiles(checkout, filesAt("new/node_modules/a.js", "new/b.js", "env/pyvenv.cfg", "env/bin/python", "dist/a.js"))
  expect(await surveyEnvironment(checkout, [""], LIMITS.maxBytes)).toEqual({
    parts: [
      { path: "env", kind: "python", bytes: 2 },
      { path: "new/node_modules", kind: "packages", bytes: 1 },
    ],
    lacks: [],
  })
})

test(".worktreeinclude adds ignored files with their modes, as Windows editors save it", async () => {
  const { checkout, directory, furnished, untracked } = projectOf({
    ".gitignore": ".env*\ndata/\ndist/\n",
    ".worktreeinclude": "\uFEFF.env*\r\n!.env.live\r\n# Fixtures\r\ndata/*.csv\r\nnotes.md",
  })
  writeFiles(checkout, filesAt(".env", ".env.live", "dist/.env", "dist/a.js", "data/a.csv", "data/b.db", "notes.md"))
  chmodSync(join(checkout, ".env"), 0o600)
  const { lacks } = await furnished()
  expect(untracked()).toEqual([".env", "data/a.csv", "dist/.env", "dist/a.js"])
  expect(statSync(join(directory, ".env")).mode & 0o777).toBe(0o600)
  expect(lacks.filter(({ reason }) => reason === "secret")).toEqual([{ path: ".env.live", reason: "secret" }])
})

test("a part above the limit is named and not copied, and an earlier copy goes", async () => {
  const { checkout, furnished, untracked } = ignoring(["node_modules/a.js", "dist/a.js"])
  await furnished({ maxBytes: 10 })
  writeFiles(checkout, { "node_modules/b.js": "x".repeat(10) })
  expect(await furnished({ maxBytes: 10 })).toMatchObject({
    lacks: [{ path: "node_modules", reason: "too large" }],
    tooLarge: ["node_modules"],
  })
  expect(untracked()).toEqual(["dist/a.js"])
})

test("a part that is a link is copied from its target", async () => {
  const { checkout, furnished, untracked } = projectOf({ ".gitignore": "node_modules/\n" })
  symlinkSync(scratchFolder(filesAt("a/index.js")), join(checkout, "node_modules"))
  await furnished()
  expect(untracked()).toEqual(["node_modules/a/index.js"])
})
