import { expect, test } from "bun:test"
import { commentChecker } from "../../../src/hooks/comment-checker.ts"
import { workspaces } from "../context/workspace.ts"

const workspace = workspaces()
const FILLER = "// Increment the counter\nn++\n// Added a check\ncheck()\n// ... rest of the code\n"
const repeat = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, i) => line(i)).join("")
const code = (count: number) => repeat(count, (index) => `step${index}()\n`)

async function noteAfter(before: Record<string, string>, after: Record<string, string>, limits = {}) {
  const space = workspace(before, { git: false, config: { comment_checker: limits } })
  const { directory } = space
  const use: any = { sessionID: directory, callID: "1", directory, writes: Object.keys(after).map(space.path) }
  await commentChecker.beforeTool?.(use, space.app)
  for (const [name, text] of Object.entries(after)) await Bun.write(space.path(name), text)
  const change = await commentChecker.afterTool?.({ ...use, output: "Done." }, space.app)
  for (const [name, text] of Object.entries(after)) expect(space.read(name)).toBe(text)
  return change?.output
}

test.each([
  ["a.ts", FILLER],
  ["a.tsx", "x = <p>\n{/* Render the header */}\n<A />\n{/* TODO */}\n<B />\n{/* Your content here */}\n</p>"],
  ["a.py", "# Import the modules\nimport os\nn = 1  # set n to 1\n# user name\nuser_name = 2\n"],
  ["a.go", `package a\nfunc f() {\n${FILLER}}\n`],
  ["a.rs", `fn f() {\n${FILLER}}\n`],
  ["A.java", `class A { void f() {\n${FILLER}} }\n`],
  ["a.c", FILLER],
  ["a.sh", "#!/bin/sh\n# Step 1: build\n# Step 2: test\n# TODO: implement\n"],
])("new filler in %s gets one short note", async (file, text) => {
  const output = await noteAfter({}, { [file]: text })
  expect(output).toMatch(new RegExp(`^Done\\.\\n\\n\\[comment-checker\\].*: 3, such as ${file}:\\d[^\\n]{50,350}$`))
})

test.each([
  ["comments that were there", { "a.ts": FILLER }, { "a.ts": `${FILLER}// Return it\nmore()\n` }],
  ["a change of indentation and line endings", { "a.ts": FILLER }, { "a.ts": FILLER.replaceAll("\n", "\r\n  ") }],
  ["a file that moved", { "a.ts": FILLER }, { "a.ts": "", "b.ts": FILLER }],
  ["comments inside a string", {}, { "a.ts": `const text = \`\n${FILLER}\`` }],
  ["Markdown headings", {}, { "a.md": "# Add a user\n# Create a team\n# Delete a team\n" }],
  ["a licence", {}, { "a.ts": `// Copyright 2026\n${repeat(20, (i) => `// Read clause ${i}\n`)}${code(20)}` }],
  ["doc comments", {}, { "a.ts": repeat(20, (i) => `/**\n * Get item ${i}.\n */\nfunction get${i}() {}\n`) }],
  ["Rust doc comments", {}, { "a.rs": repeat(20, (i) => `/// Get item ${i}.\nfn get${i}() {}\n`) }],
  ["Go doc comments", {}, { "a.go": repeat(20, (i) => `// Get returns item ${i}.\nfunc Get${i}() {}\n`) }],
  ["docstrings", {}, { "a.py": repeat(20, (i) => `def f${i}():\n    """Get item #${i}."""\n`) }],
  ["directives", {}, { "a.ts": repeat(20, (i) => `// @ts-expect-error\nstep${i}()\n`) }],
  ["reasons", {}, { "a.ts": repeat(4, (i) => `// Sort first, because the server does not.\nstep${i}()\n`) }],
  ["specific todos", {}, { "a.ts": repeat(4, (i) => `// TODO: drop with protocol ${i}\nstep${i}()\n`) }],
])("no note for %s", async (_, before, after) => {
  expect(await noteAfter(before, after)).toBeUndefined()
})

test("the ratio counts only in a sizeable addition, and both limits can be set", async () => {
  const prose = (count: number) => repeat(count, (index) => `// The vendor's quirk number ${index}.\n`)
  expect(await noteAfter({}, { "a.ts": prose(7) + code(13) })).toContain("7 of the 20 lines")
  expect(await noteAfter({}, { "a.ts": prose(6) + code(14) })).toBeUndefined()
  expect(await noteAfter({ "a.ts": code(30) }, { "a.ts": prose(7) + code(33) })).toBeUndefined()
  expect(await noteAfter({}, { "a.ts": prose(7) + code(13) }, { maxRatio: 0.5 })).toBeUndefined()
  expect(await noteAfter({}, { "a.ts": FILLER }, { slopThreshold: 4 })).toBeUndefined()
})

const isFlagged = async (file: string, text: string) =>
  (await noteAfter({}, { [file]: text }, { slopThreshold: 1 })) !== undefined

test.each([
  ["a.ts", "// ... rest of the code, same as before\nrun()"],
  ["a.ts", "// In a real app this would call the API\nrun()"],
  ["a.ts", "// Changed to use a Map instead of an object\nrun()"],
  ["a.ts", "// 1. Fetch the data\nrun()"],
  ["a.ts", "// Function to add two numbers\nconst sum = (a, b) => a + b"],
  ["a.ts", "// Validate input\nconst user: User = parse(input)"],
  ["a.py", "# Loop through the items\nfor item in items:\n    pass"],
  ["a.py", "# Handle errors\ntry:\n    pass"],
  ["a.java", "// Return the result\nreturn result;"],
])("filler as models write it: %s %j", async (file, text) => {
  expect(await isFlagged(file, text)).toBe(true)
})

test.each([
  ["a.ts", "type A = {\n  pid: number // Process ID\n}"],
  ["a.ts", "type A = {\n  // Sort order\n  readonly by?: Key[]\n}"],
  ["a.java", "class A {\n  private int level; // Log level\n}"],
  ["a.py", "LOG_AUDIT = 13  # Log audit"],
  ["a.py", "debug = False  # set to True for wire logs"],
  ["a.py", "#: Build number of the release\nbuild = read()"],
  ["a.py", "# read and discard the trailer up to the CRLF terminator\n# that ends a chunked body\nskip()"],
  ["a.ts", "// Fixed-size buffer\nrun()"],
  ["a.ts", "// Deleted rows keep their ids\nrun()"],
  ["a.ts", "// Updated every minute by the scheduler\nrun()"],
  ["a.ts", "// Added in Node 22\nrun()"],
  ["a.ts", "// Existing code relies on this order\nrun()"],
  ["a.ts", "// Placeholder shown while the image loads\nrun()"],
  ["a.ts", "// Stub the clock at a leap second\nrun()"],
  ["a.ts", "// ...and the legacy ids last\nrun()"],
  ["a.cc", "// Returns the open sockets, oldest first.\nList Sockets();"],
])("an honest comment: %s %j", async (file, text) => {
  expect(await isFlagged(file, text)).toBe(false)
})
