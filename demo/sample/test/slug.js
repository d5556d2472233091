import assert from "node:assert/strict"
import test from "node:test"
import { slug } from "../src/slug.js"

test("a slug is lower case, without punctuation", () => {
  assert.equal(slug("Hello, World!"), "hello-world")
})
