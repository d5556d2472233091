// Writes what src/verify/results/records.ts reads. Each command has its own copy of this folder, so the records' place
// needs no variable, which Turbo would drop.
const { appendFileSync, existsSync, readFileSync, writeFileSync } = require("node:fs")
const { join } = require("node:path")

const INSIDE = "OPENCODE_ULTRA_INSIDE"

/** No fault of ours may reach the runner. */
function safely(listener) {
  return (...args) => {
    try {
      return listener(...args)
    } catch {}
  }
}

/** Whether a runner is at work, in this process or above it. */
function isInside() {
  return (process.env[INSIDE] || "").includes(__dirname)
}

/** Only the outermost runner reports: one that a test starts is running fixtures. */
function claim() {
  if (isInside()) return false
  process.env[INSIDE] = (process.env[INSIDE] || "") + __dirname
  return true
}

// Tests replace these with fakes.
const { now } = Date
const clock = process.hrtime.bigint

function newRecord() {
  const file = join(__dirname, "records", `${now()}-${process.pid}-${clock()}.jsonl`)
  const lines = (entries) => entries.map((entry) => `${JSON.stringify(entry)}\n`).join("")
  return {
    add: safely((entries) => appendFileSync(file, lines(entries))),
    replace: safely((entries) => writeFileSync(file, lines(entries))),
  }
}

// A rerun for some failures names the test files that it has no use for.
const list = join(__dirname, "skipped.json")
const skipped = new Set(existsSync(list) ? JSON.parse(readFileSync(list, "utf8")) : [])

/** Makes a runner's sequencer drop the skipped files. One stays, since a runner fails when it finds none. */
function skipIn({ prototype }, fileOf) {
  const { sort } = prototype
  prototype.sort = function (files) {
    const wanted = files.filter((file) => !skipped.has(fileOf(file)))
    return sort.call(this, wanted.length > 0 ? wanted : files.slice(0, 1))
  }
}

function describeError(error) {
  if (!error) return undefined
  const [message, stack] = [String(typeof error === "object" ? error.message || "" : error), String(error.stack || "")]
  return stack.includes(message) ? stack : `${message}\n${stack}`
}

module.exports = { claim, describeError, isInside, newRecord, safely, skipIn, skipped }
