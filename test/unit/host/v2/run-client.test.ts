import { expect, test } from "bun:test"
import { splitRunText } from "../../../../src/host/v2/run-client.ts"

test.each([
  ["ulw fix it", "ulw fix it"],
  ['"ulw fix \\"it\\""', 'ulw fix "it"'],
  ['"ulw"', '"ulw"'],
  ['/ralph "fix it"', "/ralph fix it"],
  ['"/ralph fix it"', "/ralph fix it"],
  ['"a b" or "c d"', '"a b" or "c d"'],
  ['"read this"\npiped in', "read this\npiped in"],
])("%p was typed as %p", (sent, typed) => {
  expect(splitRunText(sent)).toEqual({ typed, attached: "" })
})

test("an attached file is not part of what was typed", () => {
  const attached = '\n\n<file name="notes.md">\nultrawork\n</file>'
  expect(splitRunText(`"sum up"${attached}`)).toEqual({ typed: "sum up", attached })
})
