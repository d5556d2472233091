// Joins Vitest's reporters when the first of its built-in ones starts.
const { realpathSync } = require("node:fs")
const { join } = require("node:path")
const { pathToFileURL } = require("node:url")
const { claim, describeError, isInside, newRecord, safely, skipIn, skipped } = require("./record.cjs")

const OUTCOMES = { pass: "passed", fail: "failed" }

function testsOf(task, names, file) {
  const { state, errors = [] } = task.result || {}
  const own = { name: names.join(" > "), file, message: errors.map(describeError).join("\n") }
  if (!task.tasks) return [{ ...own, outcome: OUTCOMES[state] || "skipped" }]
  const below = task.tasks.flatMap((child) => testsOf(child, [...names, child.name], file))
  return errors.length > 0 ? [...below, { ...own, outcome: "failed" }] : below
}

/** Vite's graph also holds imports that were mocked or never reached, but has transformed none of those. */
function loadedBy(vitest, { filepath, projectName }) {
  const project = vitest.projects.find(({ config }) => (config.name || "") === (projectName || ""))
  const server = project.vite || project.server
  const graphs = server.environments ? Object.values(server.environments) : [server]
  const modules = new Set(graphs.flatMap(({ moduleGraph }) => [...(moduleGraph.getModulesByFile(filepath) || [])]))
  for (const { importedModules } of modules) {
    for (const one of importedModules) if (one.transformResult || one.ssrTransformResult) modules.add(one)
  }
  return [...modules].map(({ file }) => file).filter(Boolean)
}

const joinReporters = safely((vitest) => {
  if (!claim()) return
  const record = newRecord()
  const finish = safely(() => {
    const files = vitest.state.getFiles()
    record.replace([{ runner: true }, ...files.flatMap((file) => testsOf(file, [], file.filepath))])
    for (const file of files) newRecord().add([{ loaded: loadedBy(vitest, file) }])
  })
  // Vitest 4 has only the second, and Vitest 2 only the first.
  vitest.reporters.push({ onFinished: finish, onTestRunEnd: finish })
})

async function watch(folder) {
  const from = (file) => import(pathToFileURL(join(folder, "dist", file)).href)
  const reporters = (await from("node.js")).ReportersMap || (await from("reporters.js")).ReportersMap
  for (const { prototype } of Object.values(reporters)) {
    const { onInit } = prototype
    prototype.onInit = function (vitest) {
      joinReporters(vitest)
      return onInit?.call(this, vitest)
    }
  }
  if (skipped.size > 0) skipIn((await from("node.js")).BaseSequencer, (spec) => spec.moduleId || spec[1])
}

if (/vitest(\.mjs)?$/.test(process.argv[1]) && !isInside()) {
  // Importing within a preload would start the module loader before the user's own loaders are registered.
  setImmediate(() => watch(join(realpathSync(process.argv[1]), "..")).catch(() => {}))
}
