import { expect, test } from "bun:test"
import { once } from "node:events"
import {
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  symlinkSync,
  writeFileSync,
} from "node:fs"
import { basename, join } from "node:path"
import { pathToFileURL } from "node:url"
import { linksToCheckout } from "../../../src/workspace/environment/links.ts"
import { rewriter } from "../../../src/workspace/environment/rewrite.ts"
import { scratchFolder, scratchRepository, writeFiles } from "../../scratch.ts"
import { npmWorkspaces, pythonProject } from "../../shapes.ts"
import { furnish, LIMITS, project, projectOf, shell, temporaryVariables } from "./environment-place.ts"

const setVariables = temporaryVariables()
const EQUAL = "node_modules/equal/index.js"

function run(folder: string, command: string, variables?: Record<string, string>): void {
  expect(shell(folder, command, variables)).toMatchObject({ passed: true })
}

/** Every path with its mode and content, but for the top repository's own files. */
function contentsOf(folder: string, skipped = ".git"): unknown[] {
  const names = readdirSync(folder).filter((name) => name !== skipped)
  return names.sort().map((name) => {
    const path = join(folder, name)
    const stats = lstatSync(path)
    if (stats.isSymbolicLink()) return [name, readlinkSync(path)]
    return [name, stats.mode, stats.isDirectory() ? contentsOf(path, "") : readFileSync(path, "utf8")]
  })
}

test.each([
  "echo x > stray && mkdir -p empty/folder node_modules/new && echo x > node_modules/new/index.js",
  `cp -p ${EQUAL} old && tr a b < old > ${EQUAL} && touch -r old ${EQUAL}`,
  "rm -r node_modules/equal node_modules/sums packages/numbers/dist",
  `chmod 700 ${EQUAL} && chmod 500 node_modules/equal && mkdir -p closed/in && chmod 0 closed`,
  'rm -r node_modules && ln -s "$CHECKOUT/node_modules" node_modules',
  `ln -f "$CHECKOUT/${EQUAL}" ${EQUAL} && rm node_modules/sums && mkdir node_modules/sums`,
  "git init nested && git init packages/sums && git init packages && git init node_modules/equal",
])("reuse undoes: %s", async (command) => {
  const { checkout, directory, furnished } = project(npmWorkspaces)
  await furnished()
  const [user, clean] = [contentsOf(checkout), contentsOf(directory)]
  run(directory, command, { CHECKOUT: checkout })
  await furnished()
  expect(contentsOf(directory)).toEqual(clean)
  expect(contentsOf(checkout)).toEqual(user)
})

test("reuse follows the checkout, and copies only what differs", async () => {
  const { checkout, directory, furnished, read } = project(npmWorkspaces)
  await furnished()
  const before = lstatSync(join(directory, EQUAL)).ctimeMs
  run(checkout, "rm node_modules/app && echo changed > packages/numbers/dist/index.js && echo new > node_modules/new")
  await furnished()
  expect([read("packages/numbers/dist/index.js"), read("node_modules/new")]).toEqual(["changed\n", "new\n"])
  expect(existsSync(join(directory, "node_modules/app"))).toBe(false)
  expect(lstatSync(join(directory, EQUAL))).toMatchObject({ ctimeMs: before, nlink: 1 })
})

test.each(["", '{"version":1,"fil', "null"])("a manifest that reads %p costs only time", async (text) => {
  const { directory, state, furnished } = project(npmWorkspaces)
  await furnished()
  const clean = contentsOf(directory)
  writeFiles(state, { "environment.json": text })
  writeFiles(directory, { [EQUAL]: "half" })
  await furnished()
  expect(contentsOf(directory)).toEqual(clean)
})

test("a furnishing that is stopped halfway is finished by the next", async () => {
  const paths = Array.from({ length: 3000 }, (_, index) => `node_modules/${index}.js`)
  const files = Object.fromEntries(paths.map((path) => [path, path]))
  const { place, directory, furnished, untracked } = projectOf({ ".gitignore": "node_modules", ...files })
  const stop = new AbortController()
  const stopped = furnish(place, { ...LIMITS, signal: stop.signal }).catch((error) => error)
  await once(process, "worker")
  // Blocking, so that the copying thread cannot report its end first.
  const deadline = Date.now() + 60_000
  while (!existsSync(join(directory, "node_modules")) && Date.now() < deadline) Bun.sleepSync(1)
  stop.abort("stopped")
  expect(await stopped).toBe("stopped")
  await furnished()
  expect(untracked()).toEqual(paths.sort())
})

test("tracked and spared paths stay as they are, even inside a part", async () => {
  const outside = scratchFolder()
  const { directory, furnished, read, untracked } = project(npmWorkspaces)
  writeFiles(directory, { [EQUAL]: "tracked", "node_modules/sums": "spared", "kept/deep/a": "", "kept/b": "" })
  symlinkSync(outside, join(directory, "packages/numbers/dist"))
  run(directory, `git add -f ${EQUAL} packages/numbers/dist`)
  const spare = ["node_modules/sums", "kept/deep"]
  await furnished({ spare })
  expect([read(EQUAL), read("node_modules/sums"), readdirSync(outside)]).toEqual(["tracked", "spared", []])
  expect(untracked().filter((path) => path.startsWith("kept/"))).toEqual(["kept/deep/a"])
})

test("submodules are furnished and swept, initialised or not", async () => {
  const { place, checkout, directory, furnished, read } = project((folder) => {
    const { folder: origin } = scratchRepository({ ".gitignore": "dist", "a.js": "tracked" })
    const add = 'git -c protocol.file.allow=always submodule add "$ORIGIN"'
    run(folder, `${add} libs/used && ${add} libs/unused`, { ORIGIN: origin })
  })
  run(directory, 'git clone "$CHECKOUT/libs/used" libs/used', { CHECKOUT: checkout })
  place.repositories.push("libs/used")
  writeFiles(checkout, { "libs/used/dist/a.js": "built" })
  writeFiles(directory, { "libs/used/stray": "", "libs/unused/stray": "" })
  await furnished()
  expect(readdirSync(join(directory, "libs/used")).sort()).toEqual([".git", ".gitignore", "a.js", "dist"])
  expect(readdirSync(join(directory, "libs/unused"))).toEqual([])
  expect(read("libs/used/dist/a.js")).toBe("built")
})

test("only whole paths are rewritten, and only in text", async () => {
  const { checkout, directory, furnished, read } = projectOf({ ".gitignore": "dist" })
  const moving = (top: string) => `${top}\n"${top}/a" -I${top}/b x:${top} ${pathToFileURL(top)}/c`
  const staying = `${checkout}-old ${checkout}.git /mnt${checkout} ${checkout}語 ${checkout}/../other`
  writeFiles(checkout, { "dist/text": `${moving(checkout)} ${staying}`, "dist/binary": `\0${checkout}` })
  writeFileSync(join(checkout, "dist/latin"), Buffer.concat([Buffer.from([0xe9, 32]), Buffer.from(checkout)]))
  await furnished()
  expect(read("dist/text")).toBe(`${moving(directory)} ${staying}`)
  expect(read("dist/binary")).toBe(`\0${checkout}`)
  expect([...readFileSync(join(directory, "dist/latin"))]).toEqual([0xe9, 32, ...Buffer.from(directory)])
})

test("Yarn's map still leads to its cache outside the checkout, by the shortest path", async () => {
  const { checkout, place } = projectOf({ ".gitignore": ".pnp.*" })
  const directory = join(place.directory, "../deeper/one")
  await Bun.$`git clone --quiet ${checkout} ${directory}`
  const cached = "it's/cache/a.zip/node_modules/a/"
  const mapOf = (up: number) => {
    const outside = ["../".repeat(up) + cached, `./.yarn/__virtual__/a-virtual-1/${up + 1}/${cached}`]
    const inside = ["./", "./packages/b/", "./.yarn/__virtual__/b-virtual-2/1/packages/b/"]
    const locations = [...outside, ...inside].map((packageLocation) => ({ packageLocation }))
    return JSON.stringify(locations, null, 2)
  }
  const scriptOf = (map: string) => `const RAW_RUNTIME_STATE =\n'${map.replace(/['\n]/g, "\\$&")}';\n`
  writeFiles(checkout, { ".pnp.data.json": mapOf(1), ".pnp.cjs": scriptOf(mapOf(1)) })
  await furnish({ ...place, directory }, LIMITS)
  const copies = [".pnp.data.json", ".pnp.cjs"].map((name) => readFileSync(join(directory, name), "utf8"))
  expect(copies).toEqual([mapOf(3), scriptOf(mapOf(3))])
})

test("with a checkout at the top of the disk, a library's look-alike strings stay", () => {
  const rewrite = rewriter([{ from: "/usr", to: "/pool/one" }])
  const library = Buffer.from('route("/usr", "/usr/profile"); load("/usr/bin/env")')
  expect(String(rewrite(library, "a.js"))).toBe('route("/usr", "/usr/profile"); load("/pool/one/bin/env")')
  expect(String(rewrite(Buffer.from("/usr\n"), "a.pth"))).toBe("/pool/one\n")
})

test("links lead to the workspace's counterpart, or to the same place outside", async () => {
  const { checkout, directory, furnished } = project(npmWorkspaces)
  const outside = scratchFolder()
  symlinkSync(join(checkout, "packages/sums"), join(outside, "global"))
  const targets = {
    absolute: join(checkout, "packages/sums"),
    returning: `../../${basename(checkout)}/packages/sums`,
    global: join(outside, "global"),
    leaving: `../../${basename(outside)}`,
  }
  for (const [name, target] of Object.entries(targets)) symlinkSync(target, join(checkout, "node_modules", name))
  await furnished()
  const sums = join(directory, "packages/sums")
  const ends = Object.keys(targets).map((name) => realpathSync(join(directory, "node_modules", name)))
  expect(ends).toEqual([sums, sums, sums, outside])
})

test("a script still starts when its Python moves to a path with a space", async () => {
  const { checkout, directory, shape, furnished } = project((folder) => pythonProject(folder))
  writeFiles(checkout, { [shape.check]: `#!${checkout}/.venv/bin/python -I\nimport sums\nprint(sums.__file__)\n` })
  await furnished()
  expect(shell(directory, shape.check).output).toBe(join(directory, shape.source))
})

test("variables move, but for the user's own folders", async () => {
  const { checkout, directory, furnished } = project(npmWorkspaces)
  setVariables({ NODE_PATH: `/opt:${checkout}/lib`, XDG_CACHE_HOME: `${checkout}/cache`, NEAR: `${checkout}2` })
  expect((await furnished()).variables).toEqual({ NODE_PATH: `/opt:${directory}/lib` })
})

test("of a checkout that holds the home folder and the workspace, only the parts move", async () => {
  const { place, checkout, git } = project(npmWorkspaces)
  const data = join(checkout, ".local/share")
  const [directory, state] = [join(data, "opencode-ultra/one"), join(data, "opencode-ultra/state")]
  git("clone", checkout, directory)
  const paths = (top: string) => `${top}/node_modules/.bin:${checkout}/.pyenv/bin:${directory}/bin`
  writeFiles(checkout, { "node_modules/shim": paths(checkout), ".nvm/lib/node_modules/npm/index.js": "" })
  setVariables({ HOME: checkout, XDG_DATA_HOME: data, TOOLS: paths(checkout) })
  const { parts, variables } = await furnish({ ...place, directory, state }, LIMITS)
  expect(parts.map(({ path }) => path).sort()).toEqual(["node_modules", "packages/numbers/dist"])
  expect(variables).toEqual({ TOOLS: paths(directory) })
  expect(readFileSync(join(directory, "node_modules/shim"), "utf8")).toBe(paths(directory))
})

const LINK_WHOLE = 'ln -s "$OPENCODE_ULTRA_PROJECT/node_modules" node_modules'
const LINK_EACH = 'mkdir node_modules && ln -s "$OPENCODE_ULTRA_PROJECT"/node_modules/* node_modules'

test.each([LINK_WHOLE, `rm -r node_modules && ${LINK_WHOLE}`, `rm -r node_modules && ${LINK_EACH}`])(
  "a link that leads back is found after the setup: %s",
  async (setup) => {
    const { place, checkout, directory } = project(npmWorkspaces)
    await furnish(place, LIMITS)
    expect(await linksToCheckout(place, [])).toEqual([])
    run(directory, setup, { OPENCODE_ULTRA_PROJECT: checkout })
    expect((await linksToCheckout(place, []))[0]).toStartWith("node_modules")
  },
)

test("so are a setup's other links to the checkout, unless they are spared", async () => {
  const { place, checkout, directory } = projectOf({ "a.js": "" })
  writeFiles(checkout, { ".env": "A=1", "data/big": "x", spared: "" })
  for (const name of [".env", "data", "spared", "absent"]) symlinkSync(join(checkout, name), join(directory, name))
  symlinkSync(scratchFolder(), join(directory, "harmless"))
  expect(await linksToCheckout(place, ["spared"])).toEqual([".env", "absent", "data"])
})
