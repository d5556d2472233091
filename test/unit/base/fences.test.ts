import { expect, test } from "bun:test"
import fc from "fast-check"
import { fencedBlocks, markdownLines, proseLines } from "../../../src/base/fences.ts"

test.each([
  ["a fence with an info string does not close", "```md\n```js\nin\n```\nout", ["```js\nin"]],
  ["a shorter fence does not close", "````\n```\nin\n````\nout", ["```\nin"]],
  ["a longer fence closes", "```\nin\n`````  \nout", ["in"]],
  ["the other mark does not close", "~~~\n```\n~~~`\nin\n~~~\nout", ["```\n~~~`\nin"]],
  ["a fence indented by four does not close", "```\n    ```\n\t```\n   ```\nout", ["    ```\n\t```"]],
  ["backticks with more after them are a span", "``` a ```\nout", []],
  ["tildes may have backticks after them", "~~~ `a`\nin\n~~~\nout", ["in"]],
  ["two marks are too few", "``\nout", []],
  ["a fence may start a list item", "1. ```sh\n   in\n   ```\nout", ["   in"]],
  ["a block ends with its list item", "- a\n  - b\n    ```\n    in\n\nout", ["    in\n"]],
  ["any line break will do", "```\r\nin\r```\r\nout", ["in"]],
])("%s", (_rule, markdown, blocks) => {
  expect(fencedBlocks(markdown)).toEqual(blocks)
  expect(proseLines(markdown).at(-1)).toBe("out")
})

test("a block that is never closed runs to the end", () => {
  expect(proseLines("out\n```\nin\n\nin")).toEqual(["out"])
})

test("the lines put together are the text again", () => {
  const pieces = fc.array(fc.constantFrom("```", "~~~", "`", "- ", " ", "\t", "\n", "\r", "a"), { maxLength: 40 })
  const property = fc.property(pieces, (chosen) => {
    const lines = markdownLines(chosen.join(""))
    expect(lines.map(({ text, end }) => text + end).join("")).toBe(chosen.join(""))
  })
  fc.assert(property, { seed: 3, numRuns: 500 })
})
