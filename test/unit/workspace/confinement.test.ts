import { describe, expect, test } from "bun:test"
import { symlinkSync } from "node:fs"
import { homedir } from "node:os"
import { join, relative } from "node:path"
import { strayPath } from "../../../src/workspace/confinement.ts"
import { scratchFolder } from "../../scratch.ts"

const top = scratchFolder({
  "app/a.txt": "",
  "app/opencode.json": "{}",
  "app/shared/notes.md": "",
  "app copy/a.txt": "",
  "pool/one/src/a.ts": "",
  "pool/two/a.txt": "",
})
const [checkout, pool, workspace] = ["app", "pool", "pool/one"].map((path) => join(top, path))
symlinkSync(join(checkout, "opencode.json"), join(workspace, "opencode.json"))
symlinkSync(top, join(top, "alias"))

const bounds = { workspace, allowed: [join(checkout, "shared")], forbidden: [checkout, pool] }
const stray = (use: object, within = bounds) =>
  strayPath({ reads: [], writes: [], directory: workspace, ...use }, within)
const spelled = (command: string) =>
  command
    .replaceAll("<app>", checkout)
    .replaceAll("<escaped>", checkout.replaceAll(" ", "\\ "))
    .replaceAll("<from home>", relative(homedir(), checkout))
    .replaceAll("<workspace>", workspace)

test.each([
  [`cd "<app>" && echo x > a.txt`, "app"],
  [`git -C '<app>' stash`, "app"],
  [`git --git-dir="<app>/.git" branch -D main`, "app/.git"],
  [`GIT_DIR=<escaped>/.git git gc`, "app/.git"],
  [`echo x >>"<app>"/new.txt`, "app/new.txt"],
  [`cp a <escaped>/`, "app"],
  [`make -C<escaped>`, "app"],
  [`PYTHONPATH="src:<app>/src" pytest`, "app/src"],
  [`python3 -c "open('<app>/a.txt', 'w').write('x')"`, "app/a.txt"],
  [`python3 -c "run(['ls'], cwd=\\"<app>\\", check=True)"`, "app"],
  [`sh -c 'cd src; rm ../../../app/a.txt'`, "app/a.txt"],
  [`python3 <<'EOF'\n# it's quick\nopen('<app>/a.txt', 'w')\nEOF`, "app/a.txt"],
  [`echo $(cat "<app>/a.txt")`, "app/a.txt"],
  [`cat ~/"<from home>/a.txt"`, "app/a.txt"],
  [`cat "$HOME/<from home>/a.txt"`, "app/a.txt"],
  [`cat "\${HOME}/<from home>/a.txt"`, "app/a.txt"],
  ["cd .. && cd .. && touch app/new.txt", "app/new.txt"],
  ["(cd src && ls); rm $PWD/../../app/a.txt", "app/a.txt"],
  ["cp a ../two/new.txt", "pool/two/new.txt"],
  ["echo {} > opencode.json", "app/opencode.json"],
  ["ls ../../alias/app", "app"],
])("refuses %j", async (command, path) => {
  expect(await stray({ command: spelled(command) })).toBe(join(top, path))
})

test.each([
  `cd "<workspace>/src" && cat ../README.md && cd .. && npm test 2>&1 | tail`,
  `cat "<app> copy/a.txt" "<app>-old/a.txt" --from="<app> copy"`,
  `cat "<app>/shared/notes.md"`,
  `cat > src/b.ts <<EOF\nimport { a } from "../util"\nconst up = join(here, "..")\nEOF`,
  "cd src && cat ../../app/a.txt",
])("lets %j run", async (command) => {
  expect(await stray({ command: spelled(command) })).toBeUndefined()
})

test("a checkout at /app is not every word that ends so", async () => {
  const atRoot = { ...bounds, forbidden: ["/app", "/src"] }
  const ordinary = `curl http://localhost:3000/app; ls web/app ./src */src "$dir"/src $(pwd)/src [id]/app; sed s/app/src/`
  expect(await stray({ command: ordinary }, atRoot)).toBeUndefined()
  expect(await stray({ command: "ls /application /app/x" }, atRoot)).toBe("/app/x")
})

test("the working directory and the file tools are held too", async () => {
  expect(await stray({ command: "ls", workdir: checkout })).toBe(checkout)
  expect(await stray({ command: "ls ../../../app", workdir: "src" })).toBe(checkout)
  expect(await stray({ writes: [join(workspace, "opencode.json")] })).toBe(join(checkout, "opencode.json"))
  expect(await stray({ writes: [join(pool, "new.txt")] })).toBe(join(pool, "new.txt"))
  expect(await stray({ writes: [join(workspace, "new/file.txt")] })).toBeUndefined()
})

test("so are reads, also through a link", async () => {
  expect(await stray({ reads: ["src/a.ts", "../../app/a.txt"] })).toBe(join(checkout, "a.txt"))
  expect(await stray({ reads: ["opencode.json"] })).toBe(join(checkout, "opencode.json"))
  expect(await stray({ reads: ["../two"] })).toBe(join(pool, "two"))
  expect(await stray({ reads: [".", "src/a.ts", join(top, "app copy/a.txt")] })).toBeUndefined()
})

test("bounds that are given through a symlink hold", async () => {
  const aliased = { workspace: join(top, "alias/pool/one"), allowed: [], forbidden: [join(top, "alias")] }
  expect(await stray({ command: "ls src" }, aliased)).toBeUndefined()
  expect(await stray({ command: "ls ../../app" }, aliased)).toBe(checkout)
})

describe("in a home folder under git", () => {
  const files = [".git/HEAD", ".bashrc", ".cargo/bin/cargo", "pool/one/.bashrc", "pool/two/.bashrc"]
  const home = scratchFolder(Object.fromEntries(files.map((file) => [file, ""])))
  const directory = join(home, "pool/one")
  const inHome = { workspace: directory, allowed: [], forbidden: [home, join(home, ".git"), join(home, "pool")] }

  test("the user's tools run", async () => {
    expect(await stray({ directory, command: `"${home}/.cargo/bin/cargo" test >> .bashrc` }, inHome)).toBeUndefined()
  })

  test("what is no part of the project can be read", async () => {
    expect(await stray({ directory, reads: ["../../.cargo/bin/cargo"] }, inHome)).toBeUndefined()
    expect(await stray({ directory, reads: ["../../.bashrc"] }, inHome)).toBe(join(home, ".bashrc"))
  })

  test.each([".bashrc", ".git/config", "pool/two/.bashrc"])("%s stays out of reach", async (file) => {
    expect(await stray({ directory, command: `echo x >> "${home}/${file}"` }, inHome)).toBe(join(home, file))
  })
})
