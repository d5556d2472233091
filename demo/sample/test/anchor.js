import assert from "node:assert/strict"
import test from "node:test"
import { anchor } from "../src/anchor.js"

test("an anchor keeps its accents", () => {
  assert.equal(anchor("café menu"), "#café-menu")
})
