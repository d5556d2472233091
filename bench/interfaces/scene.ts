// One user's machine: a project, its history, and the plugin on the in-memory host in this process.
import { join } from "node:path"
import { type ToolCall, write } from "../../harness/calls.ts"
import { converse } from "../../harness/memory/agent-loop.ts"
import { toolCall } from "../../harness/memory/permissions.ts"
import { sessionOf } from "../../harness/memory/state.ts"
import { type User, userOf } from "../../harness/memory/user.ts"
import { createWorld } from "../../harness/memory/world.ts"
import { createSandbox, type Sandbox } from "../../harness/sandbox.ts"
import type { Offer } from "../../src/host/offer.ts"
import { atomically, write as store } from "../../src/journal/database.ts"
import { listRuns, newRunID } from "../../src/journal/runs.ts"
import { startPlugin } from "../../src/plugin.ts"
import { recordSession } from "../traces.ts"
import { code, models, projectFiles, prose, readers, settings, sourcePath, times } from "./inputs.ts"

export type Scene = {
  scale: number
  sandbox: Sandbox
  user: User
  offer: Offer
  /** The chat in which tools and commands are called. */
  chat: string
  /** A message whose turn takes these steps. Gives the answer. */
  turn(text: string, steps?: ToolCall[][]): Promise<string>
  tool(name: string, args: object): Promise<string>
  command(name: string, text?: string): Promise<string>
  /** A step that rewrites some files, each time differently. */
  edits(): ToolCall[]
  /** Runs after the last case. */
  defer(cleanUp: () => unknown): void
  [Symbol.asyncDispose](): Promise<void>
}

export async function openScene(scale: number): Promise<Scene> {
  const sandbox = await createSandbox("memory", { files: {}, models: models(scale), ultra: settings(scale) })
  const stack = new AsyncDisposableStack()
  stack.defer(sandbox.dispose)
  sandbox.write(projectFiles(scale))
  sandbox.git("add", "--all")
  sandbox.git("-c", "gc.auto=0", "commit", "--quiet", "--message=Fill")
  const outside = { ...process.env }
  useEnvironment(sandbox.env)
  stack.defer(() => useEnvironment(outside))

  const config = JSON.parse(sandbox.read(join(sandbox.configDir, "opencode.json")))
  const world = createWorld(startPlugin, { config, headless: false, play: converse })
  const user = userOf(world, sandbox.project)
  const { offer } = world.instance(sandbox.project)
  stack.defer(async () => void (await Promise.all([...world.instances.values()].map((each) => each.offer.dispose()))))
  let version = 0

  const scene: Scene = {
    scale,
    sandbox,
    user,
    offer,
    chat: user.create(true),
    async turn(text, steps = []) {
      const left = [...steps]
      sandbox.model.script(({ parentID }) => (parentID ? prose(1) : (left.shift() ?? "Finished.")))
      await user.send(scene.chat, text, {})
      await user.idle(scene.chat)
      const said = user.messages(scene.chat).filter(({ role }) => role === "assistant")
      const failure = said.flatMap(({ tools }) => tools).find(({ status }) => status === "error")?.output
      if (failure ?? said.at(-1).error) throw new Error(failure ?? said.at(-1).error)
      return said.at(-1).text
    },
    tool(name, args) {
      const actor = { world, session: sessionOf(world, scene.chat), agent: "sisyphus", watch() {} }
      const call = toolCall({ ...actor, signal: new AbortController().signal })
      return offer.tools.find((tool) => tool.name === name).execute(args, call)
    },
    async command(name, text = "") {
      const reply = await offer.commands.find((command) => command.name === name).execute(text, scene.chat)
      return "show" in reply ? reply.show : reply.send
    },
    edits: () => times(4 * scale, (n) => write(sourcePath(n), code(40, `edit${++version}_`))),
    defer: (cleanUp) => stack.defer(async () => void (await cleanUp())),
    [Symbol.asyncDispose]: () => stack.disposeAsync(),
  }
  await addHistory(scene)
  return scene
}

/** Earlier chats, as copies of one real turn and one real run, with their ledgers and traces. */
async function addHistory(scene: Scene): Promise<void> {
  const { scale, sandbox, chat } = scene
  await scene.turn(prose(1), [scene.edits().slice(0, 4)])
  await scene.tool("spawn_agent", { agents: readers(4) })
  sandbox.git("commit", "--all", "--quiet", "--message=Earlier work")
  const [search, edit] = listRuns()
  atomically(() => {
    for (const [n, { id }] of times(50 * scale, (n) => (n % 4 === 0 ? search : edit)).entries()) {
      const copy = newRunID()
      store(
        "INSERT INTO runs SELECT ?, repository, created, ended, owner, pid, heartbeat FROM runs WHERE id = ?",
        copy,
        id,
      )
      store(
        "INSERT INTO events (run, at, type, body) SELECT ?, at, type, replace(body, ?, ?) FROM events WHERE run = ? ORDER BY seq",
        ...[copy, chat, `ses_earlier${Math.floor(n / 5)}`, id],
      )
    }
  })
  for (let n = 0; n < 5 * scale; n++) await scene.tool("ledger_save", { name: `notes-${n}`, content: prose(4) })
  for (let n = 0; n < 20 * scale; n++) recordSession(`ses_short${n}`, 1)
  recordSession("ses_long", 30 * scale)
  scene.chat = scene.user.create(true)
  await scene.turn("Hello")
}

function useEnvironment(variables: Record<string, string>): void {
  for (const name of Object.keys(process.env)) delete process.env[name]
  Object.assign(process.env, variables)
}
