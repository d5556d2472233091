import type { Sandbox } from "../harness/sandbox.ts"

export type Size = { name: string; tracked: number; installed: number }

export const SMALL: Size = { name: "small", tracked: 100, installed: 200 }
export const LARGE: Size = { name: "large", tracked: 20_000, installed: 40_000 }

const FILE_BYTES = 4000

export const testOf = (name: string, body: string): string => `require("node:test")("${name}", ${body})\n`

/** Makes the sandbox's project a Node package whose suite sleeps, so that its time does not depend on the load. */
export function fillProject({ write, git }: Sandbox, { tracked, installed }: Size, suiteMs: number): void {
  const paths = [
    ...Array.from({ length: tracked }, (_, n) => `src/part${n % 40}/module${n % 1000}/file${n}.js`),
    ...Array.from({ length: installed }, (_, n) => `node_modules/package${n % 1000}/lib${n % 5000}/file${n}.js`),
  ]
  for (const path of paths) write({ [path]: "".padEnd(FILE_BYTES, `// ${path}\n`) })
  write({
    ".gitignore": "node_modules\n",
    "package.json": JSON.stringify({ name: "sample", scripts: { test: "node --test test/*.js" } }),
    "shared.js": "module.exports = true\n",
    "test/shared.js": testOf("shared", '() => require("assert")(require("../shared.js"))'),
    "test/slow.js": testOf("slow", `() => new Promise((done) => setTimeout(done, ${suiteMs}))`),
  })
  git("add", "--all")
  git("-c", "gc.auto=0", "commit", "--quiet", "--message=Fill")
  // A clone's objects are packed, and a checkout from loose ones is slower.
  git("repack", "-a", "-d", "-q")
}
