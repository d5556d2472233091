import { expect, test } from "bun:test"
import { chooseTools, withChosenTools } from "../../../../src/host/v1/sent-tools.ts"

const FORMATS = {
  "Anthropic and Responses": (names: string[]) => names.map((name) => ({ name })),
  "Chat Completions": (names: string[]) => names.map((name) => ({ type: "function", function: { name } })),
  Google: (names: string[]) => [{ functionDeclarations: names.map((name) => ({ name })) }],
}

function sent(tools: object[], headers = {}, isOurChild = false): object[] {
  chooseTools("ses_rare", [{ name: "rare", wanted: () => false } as any], { system: "", said: "", isOurChild })
  return JSON.parse(withChosenTools("ses_rare", { headers, body: JSON.stringify({ tools }) }).body as string).tools
}

test.each(Object.entries(FORMATS))("%s loses an unwanted tool, unless it is the only one", (_name, declare) => {
  expect(sent(declare(["read", "rare"]))).toEqual(declare(["read"]))
  expect(sent(declare(["rare"]))).toEqual(declare(["rare"]))
})

test("a signed request stays as it is", () => {
  const tools = [{ name: "read" }, { name: "rare" }]
  expect(sent(tools, { "X-Amz-Date": "20260101T000000Z" })).toEqual(tools)
})

test.each([
  ["Anthropic and Responses", (tool) => [tool]],
  ["Chat Completions", (tool) => [{ type: "function", function: tool }]],
  ["Google", (tool) => [{ functionDeclarations: [tool] }]],
])("%s loses the shell's advice on commits, for a child alone", (_name, declare) => {
  const shell = (description: string) => declare({ name: "bash", description })
  const whole = shell("Runs it.\n# Git and GitHub\n- Commit well.\n")
  expect(sent(whole, {}, true)).toEqual(shell("Runs it.\n"))
  expect(sent(whole)).toEqual(whole)
  expect(sent(shell("Worded otherwise."), {}, true)).toEqual(shell("Worded otherwise."))
})
