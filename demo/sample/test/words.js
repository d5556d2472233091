import assert from "node:assert/strict"
import test from "node:test"
import { countWords } from "../src/words.js"

test("words are counted across any white space", () => {
  assert.equal(countWords(" one\ttwo  three "), 3)
  assert.equal(countWords(""), 0)
})
