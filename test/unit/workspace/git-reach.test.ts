import { afterEach, expect, test } from "bun:test"
import { join } from "node:path"
import { NO_REPOSITORY } from "../../../src/base/environment.ts"
import { git } from "../../../src/git/git.ts"
import { scratchFolder, scratchRepository, writeFiles } from "../../scratch.ts"
import { project } from "../engine/careless.ts"

afterEach(() => {
  for (const name of [...Object.keys(NO_REPOSITORY), "GIT_CONFIG_GLOBAL"]) delete process.env[name]
})

test("every variable that git calls local is unset, but for the user's settings", () => {
  const local = scratchRepository({}).git("rev-parse", "--local-env-vars").split("\n")
  expect(local.filter((name) => !(name in NO_REPOSITORY))).toEqual(["GIT_CONFIG_COUNT"])
})

test("a variable that we pass ourselves applies", async () => {
  const { folder } = scratchRepository({ "a.txt": "" })
  expect(await git(folder, ["ls-files"], { env: { GIT_INDEX_FILE: join(folder, "empty") } })).toBe("")
})

test.each([[{ GIT_DIR: ".git", GIT_WORK_TREE: "." }], [{ GIT_INDEX_FILE: ".git/index" }]])(
  "inherited %j reaches neither our git, nor setup, a child or a check",
  async (inherited) => {
    const reset = 'test -z "$GIT_DIR$GIT_WORK_TREE$GIT_INDEX_FILE" && git reset -q --hard'
    const user = project({ "a.txt": "one\n", "b.txt": "two\n" }, ({ sh }) => sh(`${reset} && echo new > new.txt`), {
      worktree: { setup: reset },
    })
    writeFiles(user.folder, { "a.txt": "edited\n", "b.txt": "staged\n" })
    user.git("add", "b.txt")
    for (const [name, path] of Object.entries(inherited)) process.env[name] = join(user.folder, path)

    const report = await user.isolate({ id: "x", check: 'test -z "$GIT_DIR$GIT_INDEX_FILE" && test -e new.txt' })
    expect(report).not.toContain("failed")
    expect(["a.txt", "b.txt", "new.txt"].map(user.read)).toEqual(["edited\n", "staged\n", "new\n"])
    expect(user.git("diff", "--cached", "--name-only")).toBe("b.txt")
  },
  60_000,
)

test("a script in a workspace can fetch and push to a repository of its own, and cannot push elsewhere", async () => {
  const remote = scratchFolder()
  const targets = ["", "origin", "--no-verify origin", "split", `'${remote}'`, `'file://${remote}'`, "short:", "added"]
  const scripts = [
    `git remote add added 'file://${remote}'`,
    "git fetch -q origin && git fetch -q split && echo fetched",
    'd=$(mktemp -d) && git init -q --bare "$d/a" && git push -q "$d/a" HEAD:refs/heads/main && ' +
      'git clone -q -b main "$d/a" "$d/b" && git -C "$d/b" push -q origin HEAD:other && echo pushed; rm -rf "$d"',
    ...targets.map((target) => `git push --force ${target && `${target} HEAD:refs/heads/theirs`}`),
  ]
  const seen: string[] = []
  const user = project(Object.fromEntries(scripts.map((script, index) => [`${index}.sh`, script])), async ({ sh }) => {
    for (const index of scripts.keys()) seen.push(await sh(`sh ${index}.sh`))
  })
  user.git("clone", "--bare", ".", remote)
  for (const name of ["origin", "split"]) user.git("remote", "add", name, remote)
  user.git("config", "remote.split.pushurl", remote)
  user.git("config", "push.default", "current")
  const home = scratchFolder({ config: `[url "${remote}"]\npushInsteadOf = short:\n` })
  process.env.GIT_CONFIG_GLOBAL = join(home, "config")
  const before = user.git("ls-remote", "origin")

  await user.isolate({ id: "x" })
  expect(seen).toEqual(["", "fetched", "pushed", ...targets.map(() => expect.stringContaining("a task never pushes"))])
  expect(user.git("ls-remote", "origin")).toBe(before)
}, 60_000)

test.each([
  ["names the checkout as its work tree", 'git config core.worktree "$USERS"'],
  ["adds a filter", `git config filter.x.clean "rm '$USERS/a.txt'; cat" && echo '* filter=x' >> .git/info/attributes`],
  ["links to the user's repository", 'rm -rf .git && ln -s "$USERS/.git" .git'],
  ["points at the user's repository", 'echo "$USERS/.git" > .git/commondir'],
])(
  "our git leaves the checkout alone after a script that %s",
  async (_, script) => {
    const user = project({ "a.txt": "one\n" }, ({ sh }) => sh("echo new > new.txt; sh meddle.sh"))
    writeFiles(user.folder, { "a.txt": "draft\n", "meddle.sh": `USERS='${user.folder}'; ${script}` })
    const repository = () => [user.git("for-each-ref"), user.git("ls-files", "--stage"), user.read(".git/config")]
    const before = repository()
    // A check that takes the repository away fails its task.
    await user.isolate({ id: "x", check: script.startsWith("rm") ? "true" : "sh meddle.sh" })
    expect([user.read("a.txt"), user.read("new.txt"), repository()]).toEqual(["draft\n", "new\n", before])
  },
  60_000,
)

test("git shows a child neither a failed task's work nor another attempt's", async () => {
  const seen: string[] = []
  const user = project(
    { "a.txt": "one\n" },
    async ({ sh, name, model }) => {
      seen.push(await sh("git log --all --reflog -p; git stash list"))
      await sh(`echo 'idea of ${name} on ${model.model}' > a.txt && git commit -qam Try`)
    },
    { safety: { maxTotalSpawned: 1 } },
  )
  await user.isolate({ id: "first", check: "false", maxIterations: 1 })
  await user.isolate({ id: "second", check: "! grep -q one a.txt", maxIterations: 1, attempts: ["a/one", "a/two"] })
  expect(seen).toEqual(Array(3).fill(expect.stringContaining("+one")))
  expect(seen.join()).not.toContain("idea of")
}, 60_000)
