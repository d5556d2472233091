// Records the files that a process loaded, if it ran tests or a script of the project's.
const { realpathSync } = require("node:fs")
const { fileURLToPath } = require("node:url")
const { isMainThread } = require("node:worker_threads")
const { isInside, newRecord, safely } = require("./record.cjs")

let ranTests = false

/** V8 names every script that it holds, whichever loader compiled it. Asking only at the end slows no test. */
function loadedFiles() {
  const files = Object.keys(require.cache)
  const session = new (require("node:inspector").Session)()
  session.connect()
  session.on("Debugger.scriptParsed", ({ params: { url } }) => {
    if (url.startsWith("file:")) files.push(safely(fileURLToPath)(url))
  })
  session.post("Debugger.enable")
  session.disconnect()
  return files.filter((file) => file && !file.includes("node_modules"))
}

function recordLoaded(code) {
  const isScript = () => !process.argv[1] || !realpathSync(require.resolve(process.argv[1])).includes("node_modules")
  if (!ranTests && (code !== 0 || !isScript())) return
  newRecord().add([{ loaded: loadedFiles(), outside: !isInside() }])
}

if (isMainThread) process.on("exit", safely(recordLoaded))

exports.runsTests = () => {
  ranTests = true
}
