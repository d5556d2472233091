import assert from "node:assert/strict"
import test from "node:test"
import { seconds } from "../src/duration.js"

test("a duration adds up its units", () => {
  assert.equal(seconds("2m"), 120)
  assert.equal(seconds("1h30m"), 5400)
})
