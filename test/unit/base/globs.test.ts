import { expect, test } from "bun:test"
import fc from "fast-check"
import { matchesAny, overlap, scopeOf } from "../../../src/base/globs.ts"

test.each([
  ["test", "test/a/b.js", true],
  ["./test/", "test/b.js", true],
  ["test", "src/test/b.js", false],
  ["*.test.js", "src/a.test.js", true],
  ["app/[id]/page.tsx", "app/[id]/page.tsx", true],
  ["src/*.{js,ts}", "src/a.ts", true],
  ["test/**", "test/.hidden", true],
])("%s on %s is %p", (glob, path, matches) => expect(matchesAny([glob])(path)).toBe(matches))

test.each([
  ["src/a.js", "src/b.js"],
  ["src/**", "README.md"],
  ["src/**/*.css", "src/**/*.js"],
  ["src/{a,b}", "src/c"],
])("%s and %s are apart", (a, b) => expect(overlap(scopeOf([a]), scopeOf([b]))).toBe(false))

test("a folder may have a dot in its name", () => {
  expect(overlap(scopeOf(["packages/app.web"]), scopeOf(["packages/app.web/src"]))).toBe(true)
})

test("scopes that share a file overlap", () => {
  const joined = (folders: string[], names: string[]) =>
    fc
      .tuple(fc.array(fc.constantFrom(...folders), { maxLength: 2 }), fc.constantFrom(...names))
      .map((parts) => parts.flat().join("/"))
  const glob = joined(["a", "b", "*", "**"], ["x.js", "*.js", "x.*", "*", "a", "{x,y}.js"])
  fc.assert(
    fc.property(glob, glob, joined(["a", "b"], ["x.js", "y.js", "x.md"]), (one, other, path) => {
      if (matchesAny([one])(path) && matchesAny([other])(path))
        expect(overlap(scopeOf([one]), scopeOf([other]))).toBe(true)
    }),
    { seed: 1, numRuns: 2000 },
  )
})

test("a glob that was written in a subfolder may reach out of it", () => {
  const paths = ["app/[id]/a.ts", "app/b.ts", "test/c.ts", "app/i/a.ts"]
  expect(paths.filter(matchesAny(["*.ts", "../../test"], "app/[id]"))).toEqual(["app/[id]/a.ts", "test/c.ts"])
  const meet = (one: string, other: string) => overlap(scopeOf([one], "pkg"), scopeOf([other], "pkg"))
  expect([meet("../**/*.ts", "a.ts"), meet("..", "a.ts"), meet("../test", "**")]).toEqual([true, true, false])
})
