import { readFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { pathToFileURL } from "node:url"
import { parseArgs } from "node:util"
import { root } from "../harness/paths.ts"
import { createSandbox, type Sandbox } from "../harness/sandbox.ts"
import { narrate } from "./narrate.ts"
import { scriptedTeam, TASK } from "./script.ts"

const USAGE = "Usage: npm run demo -- [--host 1|2] [--model provider/model [task]]"

function options(): { host: 1 | 2; model?: string; task: string } {
  const { values, positionals } = parseArgs({
    options: { host: { type: "string", default: "1" }, model: { type: "string" } },
    allowPositionals: true,
  })
  if (values.host !== "1" && values.host !== "2") throw new Error(`--host is 1 or 2, not ${values.host}.`)
  if (values.model && !values.model.includes("/")) throw new Error(`--model is provider/model, not ${values.model}.`)
  if (positionals.length > 0 && !values.model)
    throw new Error("The scripted model knows one task. For your own, add --model.")
  return { host: values.host === "1" ? 1 : 2, model: values.model, task: positionals.join(" ") || TASK }
}

function sampleFiles(): Record<string, string> {
  const folder = join(import.meta.dir, "sample")
  const paths = [...new Bun.Glob("**/*").scanSync({ cwd: folder, dot: true })]
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(folder, path), "utf8")]))
}

/** The sample's one dependency is packed beside it, so that npm needs no registry. */
async function installDependency({ project, env }: Sandbox): Promise<void> {
  await Bun.$`npm pack ${join(import.meta.dir, "time-units")}`.cwd(dirname(project)).env(env).quiet()
  await Bun.$`npm install --no-package-lock --no-audit`.cwd(project).env(env).quiet()
  console.log("The sample project imports time-units from node_modules, which git ignores. Each workspace gets a copy.")
}

function runSampleTests(project: string, label: string): boolean {
  const { success, stdout } = Bun.spawnSync(["node", "--test", "--test-reporter=tap"], { cwd: project })
  const count = (word: string): string => stdout.toString().match(new RegExp(`^# ${word} (\\d+)`, "m"))?.[1] ?? "?"
  console.log(`${label} ${count("pass")} passing, ${count("fail")} failing\n`)
  return success
}

async function withScriptedModel(sandbox: Sandbox, prompt: string): Promise<boolean> {
  process.env.XDG_DATA_HOME = sandbox.env.XDG_DATA_HOME
  const stop = narrate(sandbox.project)
  const { code, stdout, stderr } = await sandbox.run(prompt).finally(stop)
  console.log(`\nThe orchestrator's answer:\n\n${code === 0 ? stdout.trim() : stderr}\n`)
  return code === 0
}

/** Runs with the user's own OpenCode config and keys, and adds the plugin for this one run. */
async function withOwnModel({ binary, host, project }: Sandbox, prompt: string, model: string): Promise<boolean> {
  const config = JSON.stringify({ plugin: [pathToFileURL(root).href] })
  const stop = narrate(project)
  const opencode = Bun.spawn([binary, "run", ...(host === 2 ? ["--standalone"] : []), "--model", model], {
    cwd: project,
    env: { ...process.env, PWD: project, OPENCODE_CONFIG_CONTENT: config },
    stdio: [new Blob([prompt]), "inherit", "inherit"],
  })
  return (await opencode.exited.finally(stop)) === 0
}

async function main({ host, model, task }: ReturnType<typeof options>): Promise<boolean> {
  const sandbox = await createSandbox(host, {
    files: sampleFiles(),
    script: scriptedTeam,
    ultra: { verify: { review: true } },
  })
  const prompt = `ultrawork ${task}`
  console.log(
    model
      ? `Real OpenCode ${host} with ${model}, on your own account.\n`
      : `Real OpenCode ${host} with a SCRIPTED model: no API key, fixed answers, made-up prices.\nIt shows the machinery, not a model's skill. Add --model provider/model to use your own.\n`,
  )
  await installDependency(sandbox)
  runSampleTests(sandbox.project, "The sample project's tests before:")
  console.log(`$ opencode run "${prompt}"`)
  const ran = await (model ? withOwnModel(sandbox, prompt, model) : withScriptedModel(sandbox, prompt))
  sandbox.model.stop()

  console.log(`$ git status --short\n${sandbox.git("status", "--short")}\n`)
  const green = runSampleTests(sandbox.project, "The sample project's tests after:")
  console.log(`The project is in ${sandbox.project}`)
  return ran && (green || task !== TASK)
}

const chosen = await Promise.try(options).catch((error) => {
  console.error(`${error.message}\n${USAGE}`)
  process.exit(2)
})
process.exit((await main(chosen)) ? 0 : 1)
