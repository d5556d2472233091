// Slow: it builds real projects.
import { expect, test } from "bun:test"
import { symlinkSync, utimesSync } from "node:fs"
import { join } from "node:path"
import { scratchFolder, writeFiles } from "../../scratch.ts"
import {
  canCompile,
  editableInstall,
  makeProject,
  npmWorkspaces,
  pnpmProject,
  pythonProject,
  type Shape,
} from "../../shapes.ts"
import { project, shell, temporaryVariables } from "./environment-place.ts"

const setVariables = temporaryVariables()

async function expectOwnSourcesChecked({ checkout, directory, shape, furnished }: ReturnType<typeof project<Shape>>) {
  // The user's run leaves bytecode that names the checkout.
  expect(shell(checkout, shape.check)).toMatchObject({ passed: true })
  const environment = await furnished()
  const checkWith = (content: string) => {
    writeFiles(directory, { [shape.source]: content })
    return shell(directory, shape.check, environment.variables)
  }
  expect(checkWith(shape.correct)).toMatchObject({ passed: true })
  expect(checkWith(shape.broken)).toMatchObject({ passed: false })
  expect(shell(checkout, shape.check)).toMatchObject({ passed: true })
  return environment
}

test.each<[string, (folder: string) => Shape]>([
  ["pnpm", pnpmProject],
  ["npm workspaces", npmWorkspaces],
  ["an editable install", (folder) => pythonProject(folder)],
  ["an editable install with a finder", (folder) => pythonProject(folder, { style: "finder" })],
])("the check sees the workspace's sources: %s", async (_, build) => {
  await expectOwnSourcesChecked(project(build))
})

test("an activated environment outside the checkout is copied and activated instead", async () => {
  const environment = join(scratchFolder(), "env")
  const python = project((folder) => pythonProject(folder, { environment, style: "finder" }))
  setVariables(python.shape.activation)
  const { parts, variables } = await expectOwnSourcesChecked(python)
  expect(parts).toMatchObject([{ path: environment, kind: "python" }])
  expect(variables.VIRTUAL_ENV).toStartWith(python.state)
  expect(variables.PYTHONPATH).toBeUndefined()
})

test("an environment that is a link to the activated one is copied once, from its target", async () => {
  const environment = join(scratchFolder(), "env")
  const python = project((folder) => pythonProject(folder, { environment }))
  symlinkSync(environment, join(python.checkout, ".venv"))
  setVariables(python.shape.activation)
  const { parts, variables } = await expectOwnSourcesChecked(python)
  expect(parts.map(({ path }) => path)).toEqual([".venv"])
  expect(variables.VIRTUAL_ENV).toBe(join(python.directory, ".venv"))
})

test("an install made through a link to the checkout moves too", async () => {
  const alias = join(scratchFolder(), "alias")
  const python = project((folder) => {
    symlinkSync(folder, alias)
    return pythonProject(alias)
  })
  setVariables({ PWD: alias })
  await expectOwnSourcesChecked(python)
})

test.each(["pth", "finder"] as const)("a Python that is not copied imports the workspace first: %s", async (style) => {
  const python = project((folder) => ({
    ...pythonProject(folder, { environment: join(scratchFolder(), "unused") }),
    check: "python3 tests/check.py",
  }))
  setVariables({ PYTHONUSERBASE: scratchFolder() })
  writeFiles(shell(python.checkout, "python3 -m site --user-site").output, editableInstall(python.checkout, style))
  const { variables } = await expectOwnSourcesChecked(python)
  expect(variables.PYTHONPATH).toEndWith(join(python.directory, "src"))
})

test.if(canCompile)("make does not take the user's newer objects for the workspace's", async () => {
  const { checkout, directory, shape, furnished } = project(makeProject)
  await furnished()
  expect(shell(directory, shape.check)).toMatchObject({ passed: true })
  writeFiles(directory, { [shape.source]: shape.broken })
  const later = new Date(Date.now() + 60_000)
  utimesSync(join(checkout, "add.o"), later, later)
  await furnished()
  expect(shell(directory, shape.check)).toMatchObject({ passed: false })
})
