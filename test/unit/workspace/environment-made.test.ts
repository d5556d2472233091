import { expect, test } from "bun:test"
import { ignoredState, madeSince } from "../../../src/workspace/environment/made.ts"
import { writeFiles } from "../../scratch.ts"
import { npmWorkspaces } from "../../shapes.ts"
import { project, projectOf } from "./environment-place.ts"

const filesAt = (...paths: string[]) => Object.fromEntries(paths.map((path) => [path, "made"]))

test("new and changed ignored files are work, and litter is not", async () => {
  const rules = ["types", "dist/", "node_modules", "__pycache__", "coverage", "target", "lib", "*.o", "*.log"]
  const { place, directory } = projectOf({ ".gitignore": rules.join("\n"), "src/index.ts": "" })
  writeFiles(directory, { "dist/same.txt": "", "dist/changed.txt": "" })
  const before = JSON.parse(JSON.stringify(await ignoredState(place)))
  const work = ["dist/changed.txt", "dist/報告 1.md", "src/types/x.ts"]
  const litter = ["node_modules/a/index.js", "src/__pycache__/a.pyc", "coverage/index.html", "src/a.o", "debug.log"]
  const marked = [
    "dist/app.js",
    "target/CACHEDIR.TAG",
    "target/debug/app",
    "env/pyvenv.cfg",
    "env/lib/a.py",
    "dist/a.tsbuildinfo",
  ]
  writeFiles(directory, filesAt(...work, ...litter, ...marked, "src/unignored.ts"))
  expect(await madeSince(place, before, [])).toEqual(work)
  expect(Object.keys(await ignoredState(place)).sort()).toEqual([...work, "dist/same.txt"].sort())
})

test("what every build of Maven's or Gradle's writes is no work", async () => {
  const { place, directory } = projectOf({ ".gitignore": "target\nbuild", "pom.xml": "", "app/build.gradle": "" })
  const work = ["app/build/notes.txt", "build/tmp/notes.txt", "target/notes.txt"]
  writeFiles(directory, filesAt(...work, "target/maven-status/inputFiles.lst", "app/build/tmp/data.bin"))
  expect(await madeSince(place, {}, [])).toEqual(work)
})

test("what the file tools wrote is work wherever git ignores it", async () => {
  const { place, directory, furnished } = project(npmWorkspaces)
  await furnished()
  const before = await ignoredState(place)
  const ignored = ["dist/notes.log", "node_modules/equal/index.js"]
  const others = ["new.js", "node_modules/sums/index.js"]
  writeFiles(directory, filesAt(...ignored, ...others))
  expect(await madeSince(place, before, [...ignored, ...others, "dist/deleted.js", "../state"])).toEqual(ignored)
})
