// Slow: it runs npm against a registry.
import { afterAll, expect, setDefaultTimeout, test } from "bun:test"
import { applyPlugins } from "../../../src/evolve/apply.ts"
import { lookalikeOf } from "../../../src/evolve/lookalike.ts"
import { type Facts, scoreTrust } from "../../../src/evolve/trust.ts"
import { workbenches } from "./workbench.ts"

setDefaultTimeout(120_000)
const workbench = workbenches()
const CONFIG = "../config/opencode/opencode.json"
const daysAgo = (days: number) => Date.now() - days * 86_400_000

const perfect: Facts = {
  name: "opencode-sound",
  version: "2.0.0",
  createdAt: daysAgo(400),
  releasedAt: daysAgo(10),
  weeklyDownloads: 50_000,
  maintainers: 2,
  repository: "https://example.com/sound.git",
  licence: "MIT",
  provenance: true,
  installScripts: [],
}

/** Serves the facts that Verdaccio does not keep: a past, download counts and provenance. */
const server = Bun.serve({
  hostname: "127.0.0.1",
  port: 0,
  fetch({ url }) {
    const name = new URL(url).pathname.slice(1)
    const results = [
      { package: { name: "other" }, downloads: { weekly: 1 } },
      { package: { name: "sound" }, downloads: { weekly: 60_000 } },
    ]
    if (name === "-/v1/search") return Response.json({ objects: results })
    const sound = {
      license: { type: "MIT" },
      repository: { url: perfect.repository },
      dist: { attestations: { provenance: { predicateType: "slsa" } } },
    }
    const odd = { license: 7, repository: [], scripts: { postinstall: "x" }, deprecated: "Use\nsound" }
    const time = { created: new Date(daysAgo(400)).toISOString(), "2.0.0": new Date(daysAgo(10)).toISOString() }
    const history = name === "sound" ? { time, maintainers: [{ name: "a" }, { name: "b" }] } : {}
    if (name !== "sound" && name !== "odd") return Response.json({ error: "Not found" }, { status: 404 })
    const versions = { "2.0.0": { name, version: "2.0.0", ...(name === "sound" ? sound : odd) } }
    return Response.json({ name, "dist-tags": { latest: "2.0.0" }, versions, ...history })
  },
})
afterAll(() => server.stop(true))
const npmrc = `registry=${server.url}`

test.each([
  [{}, 100],
  [{ createdAt: daysAgo(29) }, 85],
  [{ releasedAt: daysAgo(731) }, 90],
  [{ weeklyDownloads: 499 }, 85],
  [{ maintainers: 1, licence: "UNLICENSED" }, 90],
  [{ installScripts: ["postinstall"] }, 80],
  [{ deprecation: "gone" }, 60],
  [{ name: "oh-my-opencdoe" }, 60],
  [{ name: "preact", weeklyDownloads: 100_000 }, 100],
  [{ name: "lodahs", deprecation: "gone", installScripts: ["install"], provenance: undefined }, 0],
])("trust with %j is %d", (change, score) => {
  expect(scoreTrust({ ...perfect, ...change }, Date.now()).score).toBe(score)
})

test("imitations are told from honest names", () => {
  for (const name of [
    "oh_my_opencode",
    "oh-my-0pencode",
    "oh-my-opencodes",
    "@stranger/oh-my-opencode",
    "opencode-ai-plugin",
  ]) {
    expect(lookalikeOf(name)).toContain("opencode")
  }
  for (const name of ["oh-my-opencode", "oh-my-opencode-slim", "@types/react", "opencode-sound"]) {
    expect(lookalikeOf(name)).toBeUndefined()
  }
})

test("facts come from the user's registry, not the project's, and missing ones earn nothing", async () => {
  const { call, app, asked, read } = workbench({ npmrc, files: { ".npmrc": `registry=${server.url}elsewhere/` } })
  const report = await applyPlugins({ plugins: ["sound", "odd", "absent"], dryRun: true }, call, app)
  expect(report).toContain("sound@2.0.0: trust 100/100, above the threshold of 60")
  expect(report).toContain("odd@2.0.0: trust 0/100, not above")
  expect(report.match(/ 0\/\d+: unknown/g)).toHaveLength(7)
  expect(report).toContain("deprecation -35/5: deprecated: Use sound")
  expect(report).toContain("absent: not scored: not found in your registry")
  expect(report).toContain('{"plugins":["sound@2.0.0"],"dryRun":false}')
  expect([asked, read(CONFIG)]).toEqual([[], "{}\n"])
})

test("only registry packages are looked up", async () => {
  const { call, app } = workbench({ npmrc })
  const plugins = ["--global", "../x", "a/b", "x@file:.", "x@npm:y", "x.tgz", `${server.url}x`, "a b", ""]
  const report = await applyPlugins({ plugins, dryRun: false }, call, app)
  expect(report.match(/not a registry package/g)).toHaveLength(plugins.length)
})

test.each([
  [{ headless: true }, "headless"],
  [{ refuse: "evolve_apply" }, "not permitted"],
])("a perfect score alone adds nothing: %j", async (options, why) => {
  const { call, app, read } = workbench({ npmrc, ...options })
  await expect(applyPlugins({ plugins: ["sound"], dryRun: false }, call, app)).rejects.toThrow(why)
  expect(read(CONFIG)).toBe("{}\n")
})

test("the host's trouble adds nothing, and is not called a refusal", async () => {
  const { call, app, read } = workbench({ npmrc })
  call.permit = () => Promise.reject(new Error("An outage."))
  const applying = applyPlugins({ plugins: ["sound"], dryRun: false }, call, app)
  await expect(applying).rejects.toThrow("OpenCode could not ask for evolve_apply. An outage.")
  expect(read(CONFIG)).toBe("{}\n")
})

test("a config that uses OpenCode 2's key keeps to it", async () => {
  const { call, app, read } = workbench({ npmrc, files: { [CONFIG]: '{"plugins":["mine"]}' } })
  app.host.generation = 2
  await applyPlugins({ plugins: ["sound"], dryRun: false }, call, app)
  expect(JSON.parse(read(CONFIG))).toEqual({ plugins: ["mine", "sound@2.0.0"] })
})

test("a listed plugin keeps its version, and an unparsable config is refused", async () => {
  const { call, app, asked, write } = workbench({ npmrc, files: { [CONFIG]: '{"plugin":[["sound@1.0.0",{}]]}' } })
  expect(await applyPlugins({ plugins: ["sound"], dryRun: false }, call, app)).toContain("listed as sound@1.0.0")
  write({ [CONFIG]: '{"plugin":[' })
  await expect(applyPlugins({ plugins: ["sound"], dryRun: false }, call, app)).rejects.toThrow("left as it is")
  expect(asked).toEqual([])
})
