import { expect, test } from "bun:test"
import { chooseTools, withoutUnwantedTools } from "../../../../src/host/v1/rare-tools.ts"

const FORMATS = {
  "Anthropic and Responses": (names: string[]) => names.map((name) => ({ name })),
  "Chat Completions": (names: string[]) => names.map((name) => ({ type: "function", function: { name } })),
  Google: (names: string[]) => [{ functionDeclarations: names.map((name) => ({ name })) }],
}

function sent(tools: object[], headers = {}): object[] {
  chooseTools("ses_rare", [{ name: "rare", wanted: () => false } as any], [])
  return JSON.parse(withoutUnwantedTools("ses_rare", { headers, body: JSON.stringify({ tools }) }).body as string).tools
}

test.each(Object.entries(FORMATS))("%s loses an unwanted tool, unless it is the only one", (_name, declare) => {
  expect(sent(declare(["read", "rare"]))).toEqual(declare(["read"]))
  expect(sent(declare(["rare"]))).toEqual(declare(["rare"]))
})

test("a signed request stays as it is", () => {
  const tools = [{ name: "read" }, { name: "rare" }]
  expect(sent(tools, { "X-Amz-Date": "20260101T000000Z" })).toEqual(tools)
})
