// Each test file's own process reports, since newer Nodes preload nothing into the `node --test` that starts them.
const { fileURLToPath } = require("node:url")
const { runsTests } = require("./loaded.cjs")
const { claim, describeError, newRecord, safely, skipped } = require("./record.cjs")

const main = process.argv[1]
let tests

function begin() {
  if (tests || !claim()) return
  if (process.env.NODE_TEST_CONTEXT && skipped.has(main)) process.exit(0)
  tests = []
  runsTests()
  const record = newRecord()
  const broken = { file: main, outcome: "failed", message: "Its process failed outside any test." }
  // This stands if the process is killed.
  record.replace([broken])
  process.on("uncaughtExceptionMonitor", (error) => {
    broken.message = safely(describeError)(error)
  })
  const finish = () => {
    const isUnexplained = process.exitCode && !tests.some(({ outcome }) => outcome === "failed")
    record.replace([{ runner: true }, ...tests, ...(isUnexplained ? [broken] : [])])
  }
  process.on("exit", finish)
}

/** The stream of `node --test` or `run()` only repeats what the files' processes say. */
function onlyRelays() {
  const limit = Error.stackTraceLimit
  Error.stackTraceLimit = 20
  const { stack } = new Error()
  Error.stackTraceLimit = limit
  return process.execArgv.includes("--test") || stack.includes("node:internal/test_runner/runner")
}

exports.watchNodeTest = (stream) => {
  if (onlyRelays()) return
  begin()
  if (!tests) return
  const suites = []
  const ended = (outcome) =>
    safely(({ name, nesting, file, skip, todo, details: { type, error } }) => {
      const isSkipped = [skip, todo].some((reason) => reason !== undefined && reason !== false)
      const onlySumsUp = outcome === "passed" || error?.failureType === "subtestsFailed"
      if (type === "suite" && onlySumsUp && !isSkipped) return
      // `file` is where `test` was called, which may be a helper that several files share.
      const own = process.env.NODE_TEST_CONTEXT || !file ? main : file
      tests.push({
        name: [...suites.slice(0, nesting), name].join(" > "),
        file: own?.startsWith("file:") ? fileURLToPath(own) : own,
        outcome: isSkipped ? "skipped" : outcome,
        message: describeError(error?.cause || error),
      })
    })
  stream.on("test:start", ({ name, nesting }) => {
    suites[nesting] = name
  })
  stream.on("test:pass", ended("passed")).on("test:fail", ended("failed"))
}

// A file that fails to load makes no stream.
if (process.env.NODE_TEST_CONTEXT) begin()
