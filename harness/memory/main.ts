#!/usr/bin/env bun
// The in-memory host in a process of its own, with as much of OpenCode 1's command line as the harness and our CLI use.
import { join } from "node:path"
import { parseArgs } from "node:util"
import { messageOf } from "../../src/base/errors.ts"
import { configFolder } from "../../src/base/paths.ts"
import { root } from "../paths.ts"
import { converse } from "./agent-loop.ts"
import { type User, userOf } from "./user.ts"
import { createWorld, VERSION } from "./world.ts"

const text = { type: "string" } as const
const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    version: { type: "boolean" },
    hostname: text,
    port: text,
    title: text,
    agent: text,
    model: text,
    variant: text,
  },
})
const [action, ...words] = positionals

if (flags.version) console.log(VERSION)
else if (action === "serve") serve(await open(false))
else if (action === "run") process.exit(await run(await open(true)))
else throw new Error(`The in-memory host has no command "${action}"`)

/** It loads one plugin, by the `startPlugin` in its `plugin.ts`. */
async function open(headless: boolean): Promise<User> {
  const sources = [await Bun.file(join(configFolder(), "opencode.json")).text(), process.env.OPENCODE_CONFIG_CONTENT]
  const [saved, given]: any[] = sources.map((source = "{}") => Bun.JSONC.parse(source))
  const config = { ...saved, ...given, permission: { ...saved.permission, ...given.permission } }
  const [folder] = config.plugin
  const { startPlugin } = await import(join(folder === root ? join(root, "src") : folder, "plugin.ts"))
  return userOf(createWorld(startPlugin, { config, headless, play: converse }), process.cwd())
}

function serve(user: any): void {
  const server = Bun.serve({
    hostname: flags.hostname,
    port: flags.port,
    idleTimeout: 0,
    routes: {
      "/:method": async (request) =>
        Response.json((await user[request.params.method](...(await request.json()))) ?? null),
    },
    error: (error) => new Response(messageOf(error), { status: 500 }),
  })
  console.log(`listening on ${server.url.origin}`)
}

async function run(user: User): Promise<number> {
  const id = user.create(flags.title !== undefined)
  await user.send(id, words.join(" ") || (await Bun.stdin.text()), flags)
  await user.idle(id)
  const answers = user.messages(id).filter(({ role }) => role === "assistant")
  await Bun.stdout.write(answers.flatMap(({ text }) => (text ? `${text}\n` : [])).join(""))
  const error = answers.at(-1)?.error
  if (error) console.error(error)
  return error ? 1 : 0
}
