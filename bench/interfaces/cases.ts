import { mkdtempSync } from "node:fs"
import { join } from "node:path"
import { call, read, shell } from "../../harness/calls.ts"
import { startCli } from "../../harness/cli.ts"
import { createFleet } from "../../harness/fleet.ts"
import { startRegistry } from "../../harness/registry.ts"
import { v1 } from "../../harness/v1.ts"
import { v2 } from "../../harness/v2.ts"
import { dataFolder } from "../../src/base/paths.ts"
import { engine } from "../../src/engine/live.ts"
import type { Moments } from "../../src/host/moments.ts"
import { recordExchange } from "../../src/trace/recorder.ts"
import { tapResponse } from "../../src/trace/tap.ts"
import { HOST } from "../sides.ts"
import { agents, proposals, prose, readers, sourcePath, times } from "./inputs.ts"
import { type Case, type CliCall, cli, command, hooks, timed, tool } from "./kinds.ts"
import type { Scene } from "./scene.ts"

const realHost = { 1: v1, 2: v2 }[HOST].binary
const registries = new WeakMap<Scene, Promise<void>>()

const runIn = (text: string): string => text.match(/run_\w+/)[0]
const request = ({ scale }: Scene): string => prose(2 * scale)
const packages = ({ scale }: Scene): string[] => times(scale, (n) => `opencode-sample-${n}`)

/** Points npm at a registry on loopback. */
function withRegistry(scene: Scene): Promise<void> {
  return registries.getOrInsertComputed(scene, async () => {
    const registry = await startRegistry()
    scene.defer(registry.stop)
    for (const name of packages(scene)) await registry.add({ name, version: "1.0.0" })
    Object.assign(process.env, { npm_config_registry: registry.url, npm_config_offline: "false" })
  })
}

function newChat(scene: Scene): void {
  scene.chat = scene.user.create(true)
}

/** A new chat in which Sisyphus has edited files. */
async function edited(scene: Scene): Promise<void> {
  scene.sandbox.git("commit", "--all", "--allow-empty", "--quiet", "--message=So far")
  newChat(scene)
  await scene.turn("Round the totals", [scene.edits()])
}

async function undone(scene: Scene): Promise<void> {
  await edited(scene)
  await scene.command("run-undo")
}

async function searched(scene: Scene): Promise<string> {
  scene.sandbox.model.script(() => prose(1))
  return runIn(await scene.tool("spawn_agent", { agents: readers(8 * scene.scale) }))
}

/** Starts work whose children never answer. */
async function working(scene: Scene, name = "spawn_agent", args: object = { agents: readers(8 * scene.scale) }) {
  scene.sandbox.model.script(({ parentID }) => (parentID ? { hang: true } : "Noted."))
  return runIn(await scene.tool(name, { ...args, background: true }))
}

async function cancelled(scene: Scene): Promise<string> {
  const run = await working(scene)
  await scene.tool("agent_runs", { action: "cancel", run })
  await scene.tool("agent_runs", { action: "wait", run })
  scene.sandbox.model.script(() => prose(1))
  return run
}

/** A writer's work, on a branch. */
async function written(scene: Scene): Promise<string> {
  const steps = [[read("build.log"), shell(`cat > notes.md <<'END'\n${request(scene)}\nEND`)], scene.edits()]
  scene.sandbox.model.script(() => steps.shift() ?? "Finished.")
  const writer = { agent: "hephaestus", prompt: request(scene) }
  return runIn(await scene.tool("spawn_agent", { agents: [writer], land: "branch" }))
}

const after =
  <T>(prepare: (scene: Scene) => Promise<unknown>, input: T) =>
  async (scene: Scene): Promise<T> => {
    await prepare(scene)
    return input
  }

/** A config folder of its own, so that the scene's stays as it is. */
function withConfig({ sandbox, scale }: Scene, args: string[]): CliCall {
  const folder = mkdtempSync(join(sandbox.env.TMPDIR, "config-"))
  sandbox.write({
    [join(folder, "opencode", "opencode.json")]: sandbox.read(join(sandbox.configDir, "opencode.json")),
    [join(folder, "opencode", "oh-my-opencode.json")]: JSON.stringify({ agents: agents(10 * scale) }),
  })
  return { args, env: { XDG_CONFIG_HOME: folder } }
}

function exchange({ chat, scale }: Scene): { moment: Moments["exchange"]; body: string } {
  const messages = times(50 * scale, (n) => ({ role: n % 2 ? "assistant" : "user", content: prose(2) }))
  const body = JSON.stringify({ model: "model0", stream: true, messages })
  const stream = times(300 * scale, () => 'data: {"choices":[{"delta":{"content":"word "}}]}\n\n').join("")
  const headers = new Headers({ authorization: "Bearer scripted-key-a" })
  const request = { url: "http://127.0.0.1/v1/chat/completions", method: "POST", headers, body: async () => body }
  const facts = { sessionID: chat, agent: "sisyphus", model: "a/model0", startedAt: Date.now() }
  return { moment: { ...facts, purpose: "agent", request, response: new Response(stream) }, body }
}

const TOOLS: Case[] = [
  tool("evolve_publish, dry run", after(withRegistry, { bump: "patch", dryRun: true }), /Dry run/),
  tool("evolve_apply, dry run", (scene) => after(withRegistry, { plugins: packages(scene) })(scene), /trust \d+/),
  tool("evolve_score", ({ scale }) => ({ proposals: proposals(10 * scale) }), /Retry upload/),
  tool("evolve_scan", {}, /Retry upload/),
  tool("evolve_exe, dry run", { proposals: "all", dryRun: true }, /Dry run/),
  tool("adaptive_escalate", (scene) => ({ reason: "Too hard", evidence: request(scene) }), /Recorded/),
  tool("adaptive_tier", { tier: "standard" }, /tier/),
  tool("dev_router_mode", { mode: "auto" }, /Unlocked/),
  tool("dev_router_status", {}, /band/),
  tool("trace", { action: "status" }, /off/i),
  tool("ledger_save", ({ scale }) => ({ name: "today", content: prose(4 * scale) }), /Saved/),
  tool("ledger_load", {}, /Problem 0/),
  tool("batch_read", ({ scale }) => ({ paths: times(2 * scale, sourcePath) }), /sum\(items/),
  tool("ast_search", { pattern: "sum($A, 3)", path: "src/part1" }, /sum\(items, 3/),
  tool("ast_search, rewrite", { pattern: "sum($A, 3)", rewrite: "add($A)", globs: ["**/file*11.js"] }, /add\(items\)/),
  tool(
    "spawn_agent, readers",
    ({ sandbox, scale }) => {
      sandbox.model.script(() => prose(1))
      return { agents: readers(8 * scale) }
    },
    /\d done/,
  ),
  tool(
    "ralph_loop",
    ({ sandbox, scale }) => {
      let left = 3
      sandbox.model.script(() => (--left > 0 ? prose(2 * scale) : "<promise>DONE</promise>"))
      return { agent: "explore", prompt: prose(2 * scale) }
    },
    /1 done/,
  ),
  tool(
    "cancel_ralph",
    async (scene) => ({ id: await working(scene, "ralph_loop", { agent: "explore", prompt: request(scene) }) }),
    /cancelled/,
  ),
  tool("agent_runs, list", { action: "list" }, /run_/),
  tool("agent_runs, status", async (scene) => ({ action: "status", run: await searched(scene) }), /\d done/),
  {
    ...tool("agent_runs, resume", async (scene) => ({ action: "resume", run: await cancelled(scene) }), /\d done/),
    // Or the large case would have one round, against the best of five.
    minRounds: 3,
  },
  tool("agent_runs, diff", after(edited, { action: "diff" }), /\+function edit/),
  tool("agent_runs, undo", after(edited, { action: "undo" }), /Undone/),
]

const COMMANDS: Case[] = [
  ...["ultrawork", "plan", "ralph", "evolve"].map((name) => command(name, request, /Problem 0/)),
  command("handoff", "today", /handoff ledger/),
  command("profile", "none", /applies from now/),
  ...["status", "why", "tiers", "health", "doctor"].map((verb) => command(`adaptive, ${verb}`, verb, /^[^/]/)),
  command("trace", "status", /off/i),
  command("runs", "", /run_/),
  command("runs, one", searched, /t0: done/),
  command("stop", after(working, ""), /Stopped/),
  command("run-diff", after(edited, ""), /\+function edit/),
  command("run-undo", after(edited, ""), /Undone/),
  command("run-apply", after(undone, ""), /Put the work/),
  command("run-discard", written, /Discarded/),
  timed("command /verify", after(edited, "--base HEAD"), /compares/, async (scene, text) => {
    const said = await scene.command("verify", text)
    await engine.runs.get(runIn(said))?.done
    return said
  }),
  command("pr", after(edited, "--no-push --yes"), /Made the branch/),
]

const CLI: Case[] = [
  cli("config", [], /helper0/),
  cli("doctor", { args: [], binary: realHost }, /\d+ problems?/),
  cli("tiers", { args: [], binary: realHost }, /Proposed/),
  cli("uninstall", (scene) => withConfig(scene, []), /Removed/),
  cli(
    "install",
    async (scene) => {
      const install = withConfig(scene, ["--yes"])
      await startCli(scene.sandbox, ["uninstall"], install).ended
      return install
    },
    /Registered/,
  ),
  cli("migrate", (scene) => withConfig(scene, ["--yes"]), /Saved/),
  cli("runs", [], /run_/),
  cli("runs, as JSON", ["--json"], /run_/),
  cli("run", after(searched, ["look"]), /\d done/),
  cli("resume", async (scene) => [await cancelled(scene)], /\d done/),
  cli("diff", after(edited, ["--job"]), /\+function edit/),
  cli("undo", after(edited, ["--yes"]), /Undone/),
  cli("apply", after(undone, ["--yes"]), /Put the work/),
  cli("discard", async (scene) => [await written(scene), "--yes"], /Discarded/),
  cli("verify", after(edited, ["--base", "HEAD", "--no-review"]), /passe[ds]/),
  cli("pr", after(edited, ["--no-push", "--yes"]), /Made the branch/),
  cli("clean", ["--dry-run"], /Idle workspaces|nothing to free/),
  cli("trace on", ["--session", "ses_long"], /\bon\b/i),
  cli("trace off", ["--session", "ses_long"], /\boff\b/i),
  cli("trace list", [], /ses_long/),
  cli("trace show", ["ses_long"], /a\/main/),
  cli("trace export", ["ses_long"], /Carry on/),
  cli(
    "trace import",
    async ({ sandbox }) => {
      const folder = mkdtempSync(join(sandbox.env.TMPDIR, "import-"))
      await startCli(sandbox, ["trace", "export", "ses_long", "--output", join(folder, "trace")]).ended
      return { args: [join(folder, "trace")], env: { XDG_DATA_HOME: folder } }
    },
    /Imported 1/,
  ),
  cli("view, until it listens", { args: ["--port", "0", "--no-open"], stays: true }, /The viewer is at/),
  cli(
    "worker, until it takes tasks",
    async (scene) => {
      const fleet = createFleet(scene.sandbox)
      scene.defer(fleet[Symbol.asyncDispose])
      await fleet.startServer()
      return { args: [], env: fleet.env, stays: true }
    },
    /Waiting for tasks/,
  ),
]

const HOOKS: Case[] = [
  hooks("a whole turn", async (scene) => {
    const { scale, offer, user } = scene
    newChat(scene)
    await scene.command("trace", "on -s")
    const todos = times(5 * scale, (n) => ({ content: `Mend ${sourcePath(n)}`, status: "pending" }))
    await scene.turn(request(scene), [[call("todowrite", { todos }), read("build.log")], scene.edits()])
    await user.compact(scene.chat)
    const url = `data:image/png;base64,${Buffer.alloc(300_000 * scale, "image").toString("base64")}`
    const [facts, selected] = [{ sessionID: scene.chat, isRoot: true, fromUser: true }, { agent: "sisyphus" }]
    const message = { text: request(scene), attachments: [{ type: "image/png", url }], notes: [], hiddenTools: [] }
    await offer.dispatch("message", { ...facts, ...selected, ...message, selected, isFirst: false })
    await offer.dispatch("aborted", facts)
    await offer.dispatch("undone", { ...facts, messageID: "last", sentAt: async () => Date.now() - 1000 })
  }),
  hooks("a turn with one command", async (scene) => {
    newChat(scene)
    await scene.turn("Where are we?", [[shell("pwd")]])
  }),
  hooks("a writer", written),
  // The hook itself leaves this running behind it.
  timed("hook trace-recorder, saving a long chat's request", exchange, /word/, async (_, { moment, body }) => {
    const { response, capture } = tapResponse(moment.response)
    const destination = { store: dataFolder("traces"), project: "", retention: { max_days: 14, max_mb: 1024 } }
    const [text] = await Promise.all([response.text(), recordExchange(moment, body, capture, destination)])
    return text
  }),
]

/** In this order, since a release needs a clean tree. */
export const CASES: Case[] = [...TOOLS, ...HOOKS, ...COMMANDS, ...CLI]
