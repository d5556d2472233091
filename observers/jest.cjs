// Wraps two of Jest's packages: one is given each file's results, and the other each file that a test loads.
const { claim, isInside, newRecord, safely, skipIn, skipped } = require("./record.cjs")

const OUTCOMES = { passed: "passed", failed: "failed" }
let record

const begin = safely(() => {
  if (record || !claim()) return
  record = newRecord()
  record.add([{ runner: true }])
})

const report = safely(({ testFilePath: file, testResults, testExecError, failureMessage }) => {
  const tests = testResults.map(({ ancestorTitles, title, status, failureMessages }) => ({
    name: [...ancestorTitles, title].join(" > "),
    file,
    outcome: OUTCOMES[status] || "skipped",
    message: failureMessages?.join("\n"),
  }))
  record?.add(testExecError ? [...tests, { file, outcome: "failed", message: failureMessage }] : tests)
})

/** Each test file has a transformer of its own, through which goes all that it loads. */
const watchLoads = safely((transformer) => {
  const loads = newRecord()
  for (const method of ["transform", "transformAsync", "transformJson"]) {
    const original = transformer[method]
    transformer[method] = function (file, ...rest) {
      if (isInside() && !file.includes("node_modules")) loads.add([{ loaded: [file] }])
      return original.call(this, file, ...rest)
    }
  }
})

const WRAPPERS = new Map([
  [
    "@jest/test-result",
    (original) => ({
      makeEmptyAggregatedTestResult() {
        begin()
        return original.makeEmptyAggregatedTestResult()
      },
      addResult(all, result) {
        report(result)
        return original.addResult(all, result)
      },
    }),
  ],
  [
    "@jest/transform",
    (original) => ({
      async createScriptTransformer(...args) {
        const transformer = await original.createScriptTransformer(...args)
        watchLoads(transformer)
        return transformer
      },
    }),
  ],
])

exports.wrapJest = (request, original) => {
  if (skipped.size > 0 && /test-sequencer/.test(request) && original.default?.prototype?.sort)
    skipIn(original.default, ({ path }) => path)
  const wrap = WRAPPERS.get(request)
  if (!wrap) return original
  // Their exports cannot be assigned to.
  const wrapped = wrap(original)
  return new Proxy(original, {
    get: (_, key) => (original[key] && Object.hasOwn(wrapped, key) ? wrapped[key] : original[key]),
  })
}
