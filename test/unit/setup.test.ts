import { expect, test } from "bun:test"
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { root } from "../../harness/paths.ts"
import { scratchFolder } from "../scratch.ts"

// npm leaves out of a lock file whatever build its registry lacked that day, and says nothing.
test.each(["package-lock.json", "toolchain/package-lock.json", "toolchain/runners/package-lock.json"])(
  "%s names every platform's builds",
  (file) => {
    const { packages } = JSON.parse(readFileSync(join(root, file), "utf8"))
    const builds = Object.entries<any>(packages).flatMap(([parent, { optionalDependencies = {} }]) =>
      Object.entries(optionalDependencies)
        .filter(([name]) => /darwin|linux|win/.test(name))
        .map(([name, wanted]) => {
          const entry = packages[`${parent}/node_modules/${name}`] ?? packages[`node_modules/${name}`]
          return { name, wanted, locked: entry?.version, os: entry?.os }
        }),
    )
    expect(
      builds.filter(({ wanted, locked, os }) => !Bun.semver.satisfies(locked ?? "", String(wanted)) || !os),
    ).toEqual([])
    expect(builds.map(({ os }) => os[0])).toContainValues(["darwin", "linux", "win32"])
  },
)

test("setup replaces what another platform installed, and then leaves its own install alone", () => {
  const files = { "scripts/setup.mjs": readFileSync(join(root, "scripts/setup.mjs"), "utf8") }
  for (const folder of [".", "toolchain"]) {
    Object.assign(files, {
      [`${folder}/package.json`]: '{ "dependencies": { "tool": "file:tool" } }',
      [`${folder}/package-lock.json`]: '{ "lockfileVersion": 3, "packages": {} }',
      [`${folder}/tool/package.json`]: '{ "name": "tool", "version": "1.0.0" }',
      [`${folder}/node_modules/.installed-aix-ppc64`]: "",
    })
  }
  const cwd = scratchFolder(files)
  const env = { ...process.env, npm_config_offline: "true", npm_config_audit: "false" }
  const setup = () => Bun.spawnSync(["node", "scripts/setup.mjs"], { cwd, env })

  expect(setup().exitCode).toBe(0)
  expect(existsSync(join(cwd, "toolchain/node_modules/.installed-aix-ppc64"))).toBe(false)
  expect(existsSync(join(cwd, "toolchain/node_modules/tool/package.json"))).toBe(true)
  expect(setup().stderr.toString()).toBe("")
})
