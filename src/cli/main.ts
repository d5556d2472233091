#!/usr/bin/env bun
import { readdirSync } from "node:fs"
import { basename, join } from "node:path"
import { type CommandDef, defineCommand, runCommand, runMain } from "citty"
import manifest from "../../package.json"
import { messageOf } from "../base/errors.ts"
import { withStrictFlags } from "./strict-flags.ts"

const folder = join(import.meta.dir, "commands")

const subCommands = Object.fromEntries(
  readdirSync(folder)
    .sort()
    .map((file) => [
      basename(file, ".ts"),
      async (): Promise<CommandDef> => withStrictFlags((await import(join(folder, file))).default),
    ]),
)

const { name, version, description } = manifest
const main = defineCommand({ meta: { name, version, description }, subCommands })
const rawArgs = process.argv.slice(2)

// runMain prints help well, but it answers any error with a stack trace.
if (rawArgs.length === 0 || rawArgs.some((arg) => ["--help", "-h", "--version"].includes(arg))) await runMain(main)
else {
  await runCommand(main, { rawArgs }).catch((error) => {
    console.error(`${name}: ${messageOf(error)}`)
    // For `verify`, 1 is a verdict.
    process.exit(rawArgs[0] === "verify" ? 2 : 1)
  })
}
