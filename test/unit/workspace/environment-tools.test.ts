import { expect, test } from "bun:test"
import { createHash } from "node:crypto"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { scratchFolder, writeFiles } from "../../scratch.ts"
import { pythonProject } from "../../shapes.ts"
import { project, projectOf, shell, temporaryVariables } from "./environment-place.ts"

const setVariables = temporaryVariables()

test.each(["CARGO_TARGET_DIR", "config.toml"])("a target folder that %s shares stays the user's", async (by) => {
  const { state, furnished } = projectOf({ "Cargo.toml": "" })
  const [home, shared] = [scratchFolder(), scratchFolder()]
  setVariables({ CARGO_HOME: home, CARGO_TARGET_DIR: "" })
  expect((await furnished()).variables).toEqual({})
  if (by === "config.toml") writeFiles(home, { [by]: `[build]\ntarget-dir = "${shared}"\n` })
  else setVariables({ [by]: shared })
  expect((await furnished()).variables).toEqual({ CARGO_TARGET_DIR: join(state, "cargo") })
})

test("Gradle shares no daemon with the user", async () => {
  setVariables({ GRADLE_OPTS: "-Xmx1g" })
  const { variables } = await projectOf({ "app/build.gradle.kts": "" }).furnished()
  expect(variables).toEqual({ GRADLE_OPTS: "-Xmx1g -Dorg.gradle.daemon=false" })
})

test("Bundler finds the copy of vendor/bundle, and gets no password", async () => {
  const config = '---\nBUNDLE_PATH: "vendor/bundle"\nBUNDLE_WITHOUT: "production"\nBUNDLE_GEMS__EXAMPLE__COM: "a:b"\n'
  const files = {
    ".gitignore": ".bundle\n/vendor/bundle",
    Gemfile: "",
    ".bundle/config": config,
    "vendor/bundle/a": "",
  }
  const { furnished, untracked } = projectOf(files)
  expect((await furnished()).variables).toEqual({ BUNDLE_PATH: "vendor/bundle", BUNDLE_WITHOUT: "production" })
  expect(untracked()).toEqual(["vendor/bundle/a"])
})

test("the environment that Poetry keeps outside the project is copied, and imports the workspace", async () => {
  const cache = scratchFolder()
  setVariables({ POETRY_CACHE_DIR: cache, VIRTUAL_ENV: "" })
  const { directory, shape, furnished } = project((folder) => {
    const hash = createHash("sha256").update(folder).digest("base64url").slice(0, 8)
    writeFiles(cache, {
      [`virtualenvs/sums-${hash}-py3.9/pyvenv.cfg`]: "",
      "virtualenvs/sums-another1-py3.99/pyvenv.cfg": "",
    })
    return pythonProject(folder, { environment: join(cache, "virtualenvs", `sums-${hash}-py3.11`) })
  })
  const { variables } = await furnished()
  expect([variables.VIRTUAL_ENV.startsWith(cache), existsSync(variables.VIRTUAL_ENV)]).toEqual([false, true])
  const imported = shell(directory, `"$VIRTUAL_ENV/bin/python" -c 'import sums; print(sums.__file__)'`, variables)
  expect(imported.output).toBe(join(directory, shape.source))
})
