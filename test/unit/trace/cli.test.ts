import { beforeAll, expect, test } from "bun:test"
import { cpSync, mkdirSync, statSync } from "node:fs"
import { join } from "node:path"
import { until } from "../../../harness/until.ts"
import manifest from "../../../package.json"
import { packagePath } from "../../../src/base/paths.ts"
import { scratchFolder, writeFiles } from "../../scratch.ts"
import { buildScene } from "../viewer/scene.ts"
import { cli, freshHome, saveChat } from "./fixtures.ts"

let scene: ReturnType<typeof buildScene>
beforeAll(() => {
  scene = buildScene()
})

const trace = (...args: string[]) => cli(scene.project.directory, "trace", ...args)
const json = async (...args: string[]) => JSON.parse((await trace(...args, "--json")).stdout)

test("list and show print the tree, the requests and one conversation", async () => {
  expect((await trace("list")).stdout).toMatch(/^ses_root .*\n {2}ses_limiter .*hephaestus {2}4 requests/)
  expect(await json("list")).toMatchObject([
    { id: "ses_root", children: ["ses_limiter"] },
    { requests: 4 },
    { id: "ses_odd" },
  ])
  expect((await json("show", "ses_limiter")).entries[2].gist).toBe("→ bash bun test")
  expect((await trace("show", "ses_limiter", "4")).stdout).toMatch(
    /broke in the system prompt[\s\S]*\[reply\]\nEach API key/,
  )
})

test("a model's control characters never reach the terminal", async () => {
  saveChat(scene.store, "ses_escape", { answer: "\u001b[2Jgone" })
  expect((await trace("show", "ses_escape", "1")).stdout).toContain("\uFFFD[2Jgone")
})

test("on and off switch scopes", async () => {
  expect(await json("on", "-l", "-d", "local")).toMatchObject({ on: ["project"], storage: "local" })
  expect((await trace("off")).stdout).toContain("still on for this project")
  expect(await json("off", "--local")).toMatchObject({ on: [] })
})

test.each([
  [["trace", "show", "ses_none"], "No trace of a session"],
  [["trace", "import", "missing.json"], "missing.json"],
  [["trace", "on", "--sesion", "ses_a"], "--sesion"],
  [["trace", "off", "-d", "local"], "-d goes with on"],
  [["view", "--port", "70000"], "--port takes a number"],
])("%p fails with the cause", async (args, cause) => {
  expect(await cli(scene.project.directory, ...args)).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining(cause),
  })
})

test("--otlp gives a run as a tree of spans with GenAI attributes and no text", async () => {
  const { stdout } = await trace("export", "--otlp")
  const { spans } = JSON.parse(stdout).resourceSpans[0].scopeSpans[0]
  const attributes = (span: any) =>
    Object.fromEntries(span.attributes.map(({ key, value }) => [key, Object.values(value)[0]]))
  const ids = new Set(spans.map(({ spanId }) => spanId))
  expect(ids.size).toBe(spans.length)
  for (const span of spans.slice(1)) {
    expect(`${span.traceId} ${span.spanId}`).toMatch(/^[\da-f]{32} [\da-f]{16}$/)
    expect(ids.has(span.parentSpanId)).toBe(true)
    expect(BigInt(span.endTimeUnixNano)).toBeGreaterThanOrEqual(BigInt(span.startTimeUnixNano))
  }
  expect(spans[0].name).toBe(`invoke_workflow ${attributes(spans[0])["gen_ai.workflow.name"]}`)
  const task = spans.find((span) => attributes(span)["opencode_ultra.task.id"] === "limiter")
  expect(attributes(task)).toMatchObject({
    "gen_ai.operation.name": "invoke_agent",
    "gen_ai.agent.name": "hephaestus",
    "gen_ai.provider.name": "b",
  })
  const chats = spans.filter((span) => span.name === "chat main" && span.parentSpanId === task.spanId)
  expect(chats.map((span) => attributes(span)["gen_ai.usage.input_tokens"])).toEqual(["4200", "5100", "6000", "6900"])
  expect(Object.keys(attributes(chats[0]))).toContain("gen_ai.usage.cache_write.input_tokens")
  expect(stdout).not.toContain("bucket")
})

test("an export is private, and imports on another machine", async () => {
  const file = join(scratchFolder(), "out.json")
  await trace("export", "ses_root", "-o", file)
  expect(statSync(file).mode & 0o077).toBe(0)
  freshHome()
  expect(await json("import", file)).toEqual({ imported: ["ses_root", "ses_limiter"], skipped: [] })
})

test("view serves its page from under node_modules, whatever the project's own JSX settings", async () => {
  const project = scratchFolder({
    "tsconfig.json": '{ "compilerOptions": { "jsx": "react-jsx", "jsxImportSource": "solid-js" } }',
  })
  const installed = join(project, "node_modules", manifest.name)
  mkdirSync(installed, { recursive: true })
  writeFiles(installed, { "package.json": JSON.stringify(manifest) })
  for (const part of manifest.files) cpSync(packagePath(part), join(installed, part), { recursive: true })
  const light = Object.keys(manifest.dependencies).filter((name) => !/ast-grep|bullmq|ioredis/.test(name))
  for (const name of [...light, "signal-exit", "yocto-queue"])
    cpSync(packagePath("node_modules", name), join(project, "node_modules", name), { recursive: true })

  const command = [
    process.execPath,
    "--no-install",
    join(installed, manifest.bin["opencode-ultra"]),
    "view",
    "--port",
    "0",
    "--no-open",
  ]
  const viewer = Bun.spawn(command, { cwd: project, env: { ...process.env } })
  try {
    const reader = viewer.stdout.pipeThrough(new TextDecoderStream()).getReader()
    const address = await until(async () => (await reader.read()).value.match(/http:\S+/)[0])
    const page = await (await fetch(address)).text()
    expect(page).toContain("No runs yet")
    expect(page).not.toMatch(/React\.createElement|solid-js/)
  } finally {
    viewer.kill()
  }
})
