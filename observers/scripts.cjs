// A package's script may replace our variables, as `NODE_OPTIONS=--experimental-vm-modules jest` does, or find its own
// Bun ahead of our shim. Such a script gets the shims first on its PATH.
const { ChildProcess } = require("node:child_process")
const { join } = require("node:path")
const { isInside, safely } = require("./record.cjs")

const addShims = safely(({ args, envPairs }) => {
  const at = envPairs.findIndex((pair) => pair.startsWith("PATH="))
  if (at < 0 || isInside() || process.platform === "win32") return
  const prepend = (folder) => {
    envPairs[at] = `PATH=${join(__dirname, folder)}:${envPairs[at].slice("PATH=".length)}`
  }
  // cross-env has the assignment among its own arguments.
  const text = [...args, ...process.argv].join(" ")
  if (/\b(NODE_OPTIONS|PYTHONPATH)=/.test(text)) prepend("restoring")
  if (/\bbun test\b/.test(text)) prepend("local")
})

const { spawn } = ChildProcess.prototype
ChildProcess.prototype.spawn = function (options) {
  addShims(options)
  return spawn.call(this, options)
}
