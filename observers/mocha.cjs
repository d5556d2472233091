const { resolve } = require("node:path")
const { runsTests } = require("./loaded.cjs")
const { claim, describeError, newRecord, safely, skipped } = require("./record.cjs")

const tests = []
let isOurs = false
let isRunning = false
let loading

function begin() {
  runsTests()
  if (isOurs || !claim()) return
  isOurs = true
  const record = newRecord()
  process.on("exit", () => {
    const broken = { file: loading, outcome: "failed", message: "It failed to load, so Mocha ran no test." }
    record.add([{ runner: true }, ...tests, ...(loading ? [broken] : [])])
  })
}

const watched = new WeakSet()

const noteLoading = safely((event, file) => {
  if (event === "pre-require" && file) begin()
  if (event === "pre-require" && file && !isRunning) loading = resolve(file)
  if (event === "post-require") loading = undefined
})

exports.watchMochaLoading = (Suite) => {
  if (!Suite.constants?.EVENT_FILE_PRE_REQUIRE || watched.has(Suite)) return
  watched.add(Suite)
  const { emit } = Suite.prototype
  Suite.prototype.emit = function (...args) {
    noteLoading(args[0], args[2])
    return emit.apply(this, args)
  }
}

exports.watchMochaRunner = (runner) => {
  begin()
  // A test may run a Mocha of its own in this process.
  if (!isOurs || isRunning) return
  isRunning = true
  const ended = (outcome) =>
    safely((test, error) => {
      const file = test.file || test.parent?.file
      tests.push({ name: test.titlePath().join(" > "), file, outcome, message: describeError(error) })
    })
  runner.on("pass", ended("passed")).on("fail", ended("failed")).on("pending", ended("skipped"))
  runner.on(
    "start",
    safely(() => {
      for (const kind of ["suites", "tests"])
        runner.suite[kind] = runner.suite[kind].filter(({ file }) => !skipped.has(file))
    }),
  )
  runner.on("end", () => {
    isRunning = false
  })
}
