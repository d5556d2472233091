import { expect, test } from "bun:test"
import { existsSync, readFileSync } from "node:fs"
import { dirname, join, resolve } from "node:path"
import { root } from "../../harness/paths.ts"

const manual = [...new Bun.Glob("docs/*.md").scanSync(root)]
const prose = (file: string) => readFileSync(resolve(root, file), "utf8").replace(/^```.*?^```/gms, "")
const anchorsOf = (file: string) =>
  [...prose(file).matchAll(/^#+ (.+)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  )

test("every link in the docs leads to a file, and to a heading in it", () => {
  const broken = ["README.md", "ARCHITECTURE.md", "CONTRIBUTING.md", ...manual].flatMap((page) =>
    [...prose(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)]
      .filter(([, path, anchor]) => {
        const file = path ? join(root, dirname(page), path) : join(root, page)
        return !existsSync(file) || (anchor && !anchorsOf(file).includes(anchor))
      })
      .map(([link]) => page + link),
  )
  expect(broken).toEqual([])
})

test("the README lists every page", () => {
  expect(manual.filter((page) => !prose("README.md").includes(`(${page.replace("\\", "/")})`))).toEqual([])
})

test("the messages that Troubleshooting quotes are the plugin's own", () => {
  const source = [...new Bun.Glob("src/**/*.ts").scanSync({ cwd: root, absolute: true })]
    .map((file) => readFileSync(file, "utf8"))
    .join("\n")
  const quoted = [...prose("docs/troubleshooting.md").matchAll(/^\| "(.+?)" /gm)].flatMap(([, text]) => text.split("…"))
  expect(quoted.length).toBeGreaterThan(20)
  expect(quoted.filter((part) => !source.includes(part.trim()))).toEqual([])
})
