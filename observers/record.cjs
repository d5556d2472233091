// Writes what src/verify/results/records.ts reads. Each command has its own copy of this folder, so the records' place
// needs no variable, which Turbo would drop.
const { appendFileSync, writeFileSync } = require("node:fs")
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

function describeError(error) {
  if (!error) return undefined
  const [message, stack] = [String(error.message || error), String(error.stack || "")]
  return stack.includes(message) ? stack : `${message}\n${stack}`
}

module.exports = { claim, describeError, isInside, newRecord, safely }
