import { describe, expect, test } from "bun:test"
import { chmodSync, copyFileSync, existsSync, readdirSync, rmSync } from "node:fs"
import { join } from "node:path"
import { eachHost, type Reply, type Sandbox, type Server, shell, until, write } from "../../harness/index.ts"
import { workspacesUnder } from "../../src/base/paths.ts"
import { findProject, projectPointer } from "../../src/base/project.ts"
import { probe, probePlugin, relay, seen } from "./probe/control.ts"

type App = Sandbox & Server

const files = { "AGENTS.md": "Use tabs.\n", ".opencode/notes.md": "None.\n" }

/** Fills a folder as a workspace is filled: a repository of its own, of which only the objects outlive a task. */
function fill(app: App, name: string): string {
  const folder = join(workspacesUnder(app.home), name)
  const [own, users] = [join(folder, ".git"), join(app.project, ".git")]
  app.write({ [projectPointer(folder)]: JSON.stringify(findProject(app.project)) })
  app.write({ [join(own, "objects", "info", "alternates")]: join(users, "objects") })
  empty(own, "objects")
  app.git("init", folder)
  app.git("-C", folder, "config", "include.path", join(users, "config"))
  if (existsSync(join(users, "opencode"))) copyFileSync(join(users, "opencode"), join(own, "opencode"))
  app.git("-C", folder, "reset", "--hard", app.git("rev-parse", "HEAD"))
  app.git("-C", folder, "clean", "-fd")
  return folder
}

function empty(folder: string, kept?: string): void {
  for (const name of readdirSync(folder)) if (name !== kept) remove(join(folder, name))
}

function remove(path: string): void {
  rmSync(path, { recursive: true, maxRetries: 3 })
}

async function callHost(app: App, method: string, ...args: unknown[]): Promise<any> {
  app.model.script(relay(probe("host", { method, args })))
  return JSON.parse((await (await app.session()).prompt("go")).text)
}

/** A new or continued child makes this step, and reports its result. */
async function work(app: App, child: { id: string } | { directory: string }, step: Reply = shell("pwd")) {
  app.model.script(
    relay(probe("child", { text: "Work.", ...child }), ({ messages, results }) =>
      messages.at(-1)?.role === "tool" ? (results.at(-1)?.text ?? "") : step,
    ),
  )
  const { id, turn, session } = JSON.parse((await (await app.session()).prompt("go")).text)
  expect(turn).toMatchObject({ outcome: "succeeded" })
  const told = app.model.requests[1].messages.map(({ text }) => text).join("\n")
  return { id, text: turn.text.trim(), directory: session.directory, told }
}

/** What a client does when the user opens an old child's session. OpenCode 2 refuses if the folder is gone. */
async function visit(app: App, directory: string): Promise<void> {
  const query = new URLSearchParams({ [app.host === 1 ? "directory" : "location[directory]"]: directory })
  await Promise.allSettled([app.api("GET", `${app.host === 1 ? "" : "/api"}/agent?${query}`)])
}

function eventsIn(app: App, directory: string, names = ["started", "disposed"]): string[] {
  return seen(app, names).flatMap((entry) => (entry.directory === directory ? [entry.name] : []))
}

async function projectFolders(app: App): Promise<string[]> {
  const projects = await app.api("GET", app.host === 1 ? "/project" : "/api/project")
  return projects.filter(({ vcs }: any) => vcs).map(({ worktree, canonical }: any) => worktree ?? canonical)
}

eachHost("A child's folder", (host) => {
  describe("with undo snapshots and no remote", () => {
    const config = { snapshot: true, permission: { bash: { "*": "allow", "echo ask": "ask" } } }
    const app = host.shared({ plugins: [probePlugin], files, config })

    test("gives its shell the hooks' PATH, whatever the user's start-up files say", async () => {
      const directory = fill(app, "one")
      const program = join(directory, "bin", "git")
      const reset = "export PATH=/usr/bin:/bin\n"
      app.write({ [program]: "#!/bin/sh\necho ours\n" })
      app.write({ [join(app.home, ".profile")]: reset, [join(app.home, ".bashrc")]: reset })
      chmodSync(program, 0o755)
      const inSubfolder: Reply = (version) => {
        const { name, args } = shell("git; pwd")(version)
        return { name, args: { ...(args as object), workdir: join(directory, "bin") } }
      }
      const { id, text } = await work(app, { directory }, inSubfolder)
      expect(text).toBe(`ours\n${join(directory, "bin")}`)
      expect(seen(app, "shell")).toEqual([
        { name: "shell", sessionID: host.version === 1 ? id : "", directory, env: {} },
      ])
    })

    test("can be changed, with the child's files, shell, events and prompts", async () => {
      const [one, two] = [fill(app, "one"), fill(app, "two")]
      const { id } = await work(app, { directory: one })
      await callHost(app, "move", id, two)
      await callHost(app, "move", id, two)
      expect(await callHost(app, "session", id)).toMatchObject({ directory: two })

      const working = work(app, { id }, [write("made.txt", "here"), shell("echo ask; pwd")])
      await app.reply(await until(async () => (await app.permissions(two))[0]), "once")
      const { text, told } = await working
      expect(text).toBe(`ask\n${two}`)
      expect([one, two].map((folder) => existsSync(join(folder, "made.txt")))).toEqual([false, true])
      expect(told.match(/Working directory: .*/g)?.at(-1)).toEndWith(two)
      const kinds = seen(app, "watch", id).map(({ kind }) => kind)
      expect(kinds.filter((kind) => kind === "tool-ended")).toHaveLength(3)
      expect(kinds).toContain("asking")
      expect(await projectFolders(app)).toEqual([app.project])
    })

    test("is reused by one instance, which sees the new files and takes no snapshots", async () => {
      const directory = fill(app, "one")
      await work(app, { directory }, write("first.txt", "here"))
      const changed = { "AGENTS.md": "Use spaces.\n", ".opencode/notes.md": "Some.\n", "opencode.json": "{}" }
      app.write(changed)
      app.git("add", ...Object.keys(changed))
      app.git("commit", "--message=Change the rules")
      fill(app, "one")
      // OpenCode 2 learns of it from a file watcher.
      await until(async () => (await work(app, { directory })).told.includes("Use spaces."))

      const { id } = await work(app, { directory }, write("second.txt", "here"))
      const snapshots =
        host.version === 1
          ? (await app.api("GET", `/session/${id}/message`)).flatMap(({ parts }: any) => parts)
          : (await app.api("GET", `/api/session/${id}/context`)).data.map(({ snapshot }: any) => snapshot)
      expect(snapshots.flatMap((entry: any) => entry?.files ?? [])).toEqual([])
      expect(eventsIn(app, directory)).toEqual(["started"])
    })

    test("works after Esc came, and it was removed, while its instance started", async () => {
      const directory = fill(app, "stopped")
      app.write({ [`${directory}.hold`]: "" })
      app.model.script(relay(probe("child", { text: "Work.", directory })))
      const session = await app.session()
      await session.send("go")
      await until(() => eventsIn(app, directory, ["starting"]).length)
      await session.abort()
      remove(directory)
      remove(`${directory}.hold`)
      await until(() => eventsIn(app, directory).length)
      await session.idle()

      expect(seen(app, "started").at(-1)).toMatchObject({ directory, project: app.project })
      expect((await work(app, { directory: fill(app, "stopped") })).text).toBe(directory)
    })
  })

  describe("with a remote, and the plugin in the project's config alone", () => {
    const listed = { "opencode.json": JSON.stringify({ plugin: [probePlugin] }) }

    test("may be emptied or removed and filled again, and be left after a restart", async () => {
      const sandbox = await host.sandbox({ plugins: [], files: { ...files, ...listed } })
      sandbox.git("remote", "add", "origin", "http://127.0.0.1:1/sample.git")
      let app = { ...sandbox, ...(await sandbox.serve()) }
      const [one, old] = [fill(app, "one"), join(app.home, "old")]
      app.git("worktree", "add", "--detach", old)
      const [first, second] = [await work(app, { directory: one }), await work(app, { directory: old })]

      for (const clear of [empty, remove]) {
        clear(one)
        if (host.version === 2) await until(() => eventsIn(app, one).at(-1) === "disposed")
        expect((await work(app, { directory: fill(app, "one") })).text).toBe(one)
      }

      await app.stop()
      empty(one)
      app.git("worktree", "remove", "--force", old)
      app = { ...sandbox, ...(await sandbox.serve()) }
      await Promise.all([visit(app, one), visit(app, old)])
      expect(await callHost(app, "session", second.id)).toMatchObject({ directory: old })
      fill(app, "one")
      for (const { id } of [first, second]) {
        await callHost(app, "move", id, one)
        expect(await work(app, { id })).toMatchObject({ text: one, directory: one })
      }
      app.git("worktree", "add", "--detach", old)
      expect((await work(app, { directory: old })).text).toBe(old)
      expect(await projectFolders(app)).toEqual([app.project])
    })
  })
})
