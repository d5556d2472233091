import { expect, test } from "bun:test"
import { existsSync, readFileSync } from "node:fs"
import { dirname, join, resolve } from "node:path"
import { root } from "../../harness/paths.ts"
import manifest from "../../package.json"

const manual = [...new Bun.Glob("docs/*.md").scanSync(root)]
const shipped = ["README.md", "CHANGELOG.md", ...manual]
const forMaintainers = ["ARCHITECTURE.md", "CONTRIBUTING.md", "bench/README.md", "chaos/README.md"]
const prose = (file: string) => readFileSync(resolve(root, file), "utf8").replace(/^```.*?^```/gms, "")
const anchorsOf = (file: string) =>
  [...prose(file).matchAll(/^#+ (.+)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  )

const linksOf = (page: string) =>
  [...prose(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].map(([link, path, anchor]) => ({
    link: page + link,
    file: path ? join(dirname(page), path) : page,
    anchor,
  }))

test("every link in the docs leads to a file, and to a heading in it", () => {
  const broken = [...shipped, ...forMaintainers]
    .flatMap(linksOf)
    .filter(({ file, anchor }) => !existsSync(join(root, file)) || (anchor && !anchorsOf(file).includes(anchor)))
  expect(broken.map(({ link }) => link)).toEqual([])
})

test("the pages in the package link only to files in the package", () => {
  const packed = ["README.md", "LICENSE.md", ...manifest.files]
  const outside = shipped.flatMap(linksOf).filter(({ file }) => !packed.includes(file.split(/[\\/]/)[0]))
  expect(outside.map(({ link }) => link)).toEqual([])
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
