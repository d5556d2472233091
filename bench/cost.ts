import { call, edit, read, shell, type ToolCall } from "../harness/calls.ts"
import type { ModelRequest } from "../harness/request.ts"
import type { Figure } from "./figure.ts"
import { HOSTS, hasUsedTool, openSide, type Side, UNLIMITED, withSides } from "./sides.ts"

/** Against a byte of fresh input, as the large providers price their tokens. */
const PRICE = { cached: 0.1, output: 5 }
/** Children that start together may all be too early for what the first of them puts in the cache. */
const CACHES = [
  ["one cache", true],
  ["every first step a miss", false],
] as const
const PARTS = Array.from({ length: 8 }, (_, index) => `part${index}.js`)
const REPORT = "Raised the limit to 20. The check passes."

const source = (name: string): string =>
  [
    "const limit = 10",
    ...Array.from({ length: 20 }, (_, line) => `exports.scale${line} = (n) => Math.min(n * ${line}, limit) // ${name}`),
  ].join("\n")
const checkOf = (name: string): string => `node -e "process.exit(require('./${name}').scale1(30) === 20 ? 0 : 1)"`
const briefOf = (name: string): string => `${name} caps its results at 10. Raise that to 20, then run: ${checkOf(name)}`
const stepsOn = (name: string): ToolCall[] => [
  call("grep", { pattern: "const limit", include: name }),
  read(name),
  edit(name, "limit = 10", "limit = 20"),
  shell(checkOf(name)),
]
const REVIEW_STEPS: ToolCall[] = [
  call("grep", { pattern: "const limit" }),
  read(PARTS[0]),
  shell(checkOf(PARTS[0])),
  shell(checkOf(PARTS[7])),
]

export async function run(): Promise<Figure[]> {
  const figures: Figure[] = []
  const options = { files: Object.fromEntries(PARTS.map((name) => [name, source(name)])), ultra: UNLIMITED }
  for (const host of HOSTS) {
    const jobs = await withSides(host, options, (sides) =>
      Promise.all(sides.map((side) => job(side, side.delegate(PARTS.map(briefOf))))),
    )
    const agents = PARTS.map((name) => ({ agent: "hephaestus", prompt: briefOf(name), check: checkOf(name) }))
    for (const review of [false, true]) {
      await using side = await openSide(host, "ours", { ...options, ultra: { ...UNLIMITED, verify: { review } } })
      jobs.push(await job(side, [call("spawn_agent", { agents })], review))
    }
    for (const [cache, isShared] of CACHES) {
      const [reference, slim, ours, checked, reviewed] = jobs.map((requests) => cost(requests, isShared) / 1000)
      const figure = `Cost of 8 children of 5 steps, ${cache}, OpenCode ${host}`
      figures.push(
        { figure, reference, slim, ours, unit: "kB", target: 0.7 },
        { figure: "The same, ours with a check for each", reference, ours: checked, unit: "kB" },
        { figure: "The same, ours also with a review of 5 steps", reference, ours: reviewed, unit: "kB", target: 0.9 },
      )
    }
  }
  return figures
}

async function job(side: Side, delegation: ToolCall[], hasReview = false): Promise<ModelRequest[]> {
  side.model.script((request) => {
    if (!request.parentID) return hasUsedTool(request) ? REPORT : delegation
    const step = request.messages.filter(({ role }) => role === "tool").length
    if (request.firstUser.trim().startsWith("Review")) return REVIEW_STEPS[step] ?? "Every limit is 20 now.\nAPPROVE"
    const name = PARTS.find((part) => request.firstUser.includes(part)) as string
    return stepsOn(name)[step] ?? REPORT
  })
  await (await (await side.serve()).session()).prompt("Raise every limit to 20.")
  const { requests } = side.model
  const raised = await Promise.all(PARTS.map((name) => Bun.file(`${side.project}/${name}`).text()))
  const expected = 2 + (PARTS.length + Number(hasReview)) * 5
  if (requests.length !== expected || !raised.every((text) => text.includes("limit = 20")))
    throw new Error(
      `${side.name} did not do the job in ${expected} requests on OpenCode ${side.host}: ${requests.length}`,
    )
  return requests
}

/** In bytes of fresh input. A request is cached as far as it repeats an earlier one from the start. */
function cost(requests: ModelRequest[], isShared: boolean): number {
  const texts = requests.map(({ body }) => JSON.stringify([body.tools, body.messages]))
  const input = requests.map(({ sessionID }, at) => {
    const earlier = texts.slice(0, at).filter((_, other) => isShared || requests[other].sessionID === sessionID)
    const cached = Math.max(0, ...earlier.map((text) => commonStart(text, texts[at])))
    return texts[at].length - cached + cached * PRICE.cached
  })
  const lastOfSessions = new Map(requests.map((request) => [request.sessionID, request])).values()
  const output = lastOfSessions.map(({ body }) => writtenIn(body.messages).length + REPORT.length)
  return [...input, ...output.map((bytes) => bytes * PRICE.output)].reduce((sum, each) => sum + each)
}

function commonStart(a: string, b: string): number {
  let length = 0
  while (length < a.length && a[length] === b[length]) length++
  return length
}

function writtenIn(messages: { tool_calls?: { function: { name: string; arguments: string } }[] }[]): string {
  const calls = messages.flatMap(({ tool_calls = [] }) => tool_calls)
  return calls.map((each) => each.function.name + each.function.arguments).join("")
}
