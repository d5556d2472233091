// Slow: it runs npm against a registry.
import { afterAll, beforeAll, expect, setDefaultTimeout, test } from "bun:test"
import { chmodSync } from "node:fs"
import { delimiter, join } from "node:path"
import { type Registry, startRegistry } from "../../../harness/registry.ts"
import { publish } from "../../../src/evolve/publish.ts"
import { nextVersion } from "../../../src/evolve/version.ts"
import { FILE, workbenches } from "./workbench.ts"

setDefaultTimeout(120_000)
const workbench = workbenches()
let registry: Registry
beforeAll(async () => {
  registry = await startRegistry()
})
afterAll(() => registry.stop())

function library(fields: object, options: Parameters<typeof workbench>[0] = {}) {
  const manifest = JSON.stringify({ version: "1.2.3", ...fields }, null, "\t").replaceAll("\n", "\r\n")
  const bench = workbench({
    npmrc: `registry=${registry.url}\n${registry.login}`,
    config: { evolve_exe: { testCommand: "true" } },
    ...options,
    files: { "package.json": manifest, ...options.files },
  })
  const state = () => [bench.read("package.json"), bench.git("status", "--porcelain"), bench.git("show-ref")]
  const release = (request = {}) => publish({ bump: "patch", ...request }, bench.call, bench.app)
  return { ...bench, state, release }
}

test("versions count as npm's do", () => {
  const all = (version: string) => (["patch", "minor", "major"] as const).map((bump) => nextVersion(version, bump))
  expect(all("1.9.9")).toEqual(["1.9.10", "1.10.0", "2.0.0"])
  expect(all("1.2.0-rc.1")).toEqual(["1.2.0", "1.2.0", "2.0.0"])
  expect(() => all("1.2")).toThrow("not of the form 1.2.3")
})

test("refuses what cannot end well before it asks", async () => {
  await expect(library({ name: "early", private: true }).release()).rejects.toThrow("marked private")
  const member = library({ name: "early", dependencies: { sibling: "workspace:*" } })
  await expect(member.release()).rejects.toThrow('npm cannot resolve "workspace:*" for sibling')
  const { release, git, write, asked } = library({ name: "early" })
  await expect(release({ deploy: "-oProxyCommand=x" })).rejects.toThrow("deploy must be a host name")
  await registry.add({ name: "early", version: "2.0.0" })
  await expect(release({ bump: "major" })).rejects.toThrow("has early@2.0.0 already")
  git("tag", "v1.2.4")
  await expect(release()).rejects.toThrow("The tag v1.2.4 exists")
  git("switch", "--detach")
  await expect(release()).rejects.toThrow("detached")
  write({ "notes.txt": "mine" })
  await expect(release()).rejects.toThrow("not clean (notes.txt)")
  expect(asked).toEqual([])
})

test.each([
  ["not permitted", { refuse: "evolve_publish" }],
  ["The user said no", { refuse: "bash" }],
  ["false failed", { config: { evolve_exe: { testCommand: "true", buildCommand: "false" } } }],
])("stopping with %j leaves all as it was", async (why, options) => {
  const { release, state } = library({ name: "stopped" }, options)
  const before = state()
  await expect(release()).rejects.toThrow(why)
  expect([state(), await registry.versions("stopped")]).toEqual([before, []])
})

test("a refused upload restores the version and the lock file, byte for byte", async () => {
  const files = { "package-lock.json": '{"version":"1.0.0","packages":{"":{"version":"1.0.0"}}}' }
  const { release, state } = library({ name: "anonymous" }, { npmrc: `registry=${registry.url}`, files })
  const before = state()
  await expect(release()).rejects.toThrow(/npm publish failed.*ENEEDAUTH/s)
  expect(state()).toEqual(before)
})

test.each([
  ["not ignored", {}],
  ["ignored where npm does not look", { ".gitignore": ".opencode/\n", ".npmignore": "test/\n" }],
])("untracked proposals are never uploaded: %s", async (_, files) => {
  const { release, write } = library({ name: "leaky" }, { files })
  write({ [FILE]: "" })
  await expect(release()).rejects.toThrow("evolve-proposals.jsonl would be in the package")
})

test("a version that reached its scope's registry is committed, even if a later script fails", async () => {
  const { release, git, read, asked } = library(
    { name: "@private/late", scripts: { postpublish: "false" } },
    {
      npmrc: `registry=${registry.url}unused/\n@private:registry=${registry.url}\n${registry.login}`,
      files: { "package-lock.json": '{"version":"1.2.3","packages":{"":{"version":"1.2.3"}}}' },
    },
  )
  const before = read("package.json")
  expect(await release({ bump: "minor" })).toContain("did not end cleanly, but the registry has the version")
  expect(asked[0]).toEqual({ permission: "evolve_publish", patterns: [`@private/late@1.3.0 to ${registry.url}`] })
  expect(read("package.json")).toBe(before.replace("1.2.3", "1.3.0"))
  expect(read("package-lock.json")).not.toContain("1.2.3")
  expect([git("describe"), git("status", "--porcelain")]).toEqual(["v1.3.0", ""])
})

test("a dry run lists the steps and the deployment, and asks and changes nothing", async () => {
  const { release, state, asked } = library({ name: "planned" })
  const before = state()
  const plan = await release({ bump: "major", dryRun: true, deploy: "me@box" })
  expect(plan).toMatch(/bump 1.2.3 to 2.0.0.*ssh me@box/s)
  expect([state(), asked, await registry.versions("planned")]).toEqual([before, [], []])
})

test("in a workspace, the user is asked about the registry that npm will really use", async () => {
  const top = crypto.randomUUID()
  const files = {
    [`${top}/package.json`]: JSON.stringify({ workspaces: ["member"] }),
    [`${top}/.npmrc`]: `registry=${registry.url}`,
    [`${top}/member/package.json`]: JSON.stringify({ name: "member", version: "1.0.0" }),
    [`${top}/member/.npmrc`]: `registry=${registry.url}ignored/`,
  }
  const npmrc = `registry=${registry.url}unused/\n${registry.login}`
  const { release, app, root, asked } = library({}, { npmrc, files })
  app.project.directory = join(root, top, "member")
  await release()
  expect(await registry.versions("member")).toEqual(["1.0.1"])
  expect(asked[0]?.patterns).toEqual([`member@1.0.1 to ${registry.url}`])
})

test("the tag follows the project's own, and a changelog that lacks the version is named first", async () => {
  const { release, git, asked } = library(
    { name: "logged" },
    { files: { "CHANGELOG.md": "# 11.2.4\n" }, refuse: "bash" },
  )
  git("tag", "1.2.3")
  expect(await release({ dryRun: true })).toEndWith("tag 1.2.4. Warning: CHANGELOG.md does not mention 1.2.4.")
  await expect(release()).rejects.toThrow("The user said no")
  expect(asked[0].patterns).toContain("CHANGELOG.md does not mention 1.2.4")
})

test("npm 12's answers are understood", async () => {
  const { release, write, root } = library({ name: "newer" })
  const npm = `#!/bin/sh
case "$*" in
  *" view newer@2.0.0 "*) echo '["2.0.0"]' ;;
  *" pack "*) echo '{"newer":{"files":[{"path":"${FILE}"}]}}' ;;
  *) exec '${Bun.which("npm")}' "$@" ;;
esac`
  write({ "../bin/npm": npm, [FILE]: "" })
  chmodSync(join(root, "../bin/npm"), 0o755)
  process.env.PATH = join(root, "../bin") + delimiter + process.env.PATH
  await expect(release({ bump: "major" })).rejects.toThrow("has newer@2.0.0 already")
  await expect(release()).rejects.toThrow("would be in the package")
})

test.if(Bun.semver.satisfies(Bun.spawnSync(["npm", "--version"]).stdout.toString().trim(), ">=11.15"))(
  "a registry that wants a second factor gets the version staged",
  async () => {
    const staged: string[] = []
    using guarded = Bun.serve({
      hostname: "127.0.0.1",
      port: 0,
      fetch({ method, url }) {
        if (method === "GET") return Response.json({}, { status: 404 })
        if (method === "PUT") return Response.json({}, { status: 401, headers: { "www-authenticate": "OTP" } })
        staged.push(new URL(url).pathname)
        return Response.json({ stageId: "1" })
      },
    })
    const npmrc = `registry=${guarded.url}\n//${guarded.url.host}/:_authToken=made-up`
    const { release, git, asked } = library({ name: "guarded" }, { npmrc })
    expect(await release()).toMatch(/^Staged guarded@1.2.4 .* not public until .*npm stage approve/)
    expect([staged, asked.at(-1).patterns, git("describe")]).toEqual([
      ["/-/stage/package/guarded"],
      ["npm stage publish"],
      "v1.2.4",
    ])
  },
)
