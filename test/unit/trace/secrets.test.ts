import { describe, expect, test } from "bun:test"
import { scrubberFor } from "../../../src/trace/redact.ts"

describe("other providers' keys", () => {
  const fresh = () => scrubberFor("http://127.0.0.1", new Headers())
  const tail = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6"

  test.each([
    ...["sk-", "sk-ant-api03-", "sk-or-v1-", "AIzaSy", "xai-", "gsk_", "hf_", "gho_"].map((start) => [
      "key:\nKEY",
      start + tail,
    ]),
    ["id = KEY", `AKIA${"A1".repeat(8)}`],
    ['{ "apiKey": "KEY" }', "my-gateway-key"],
    ["api_key='KEY'", tail],
    ["export MISTRAL_API_KEY=KEY\nNEXT=1", tail],
    ['3: "type": "api",\n4: "key": "KEY"', tail],
  ])("%j with %s is removed as text, in JSON, and in JSON within JSON", (form, key) => {
    for (const wrap of [String, JSON.stringify, (text: string) => JSON.stringify(JSON.stringify(text))])
      expect(fresh().scrub(wrap(form.replace(/\bKEY/, key)))).toBe(wrap(form.replace(/\bKEY/, "[redacted]")))
  })

  test.each([
    "apiKey: process.env.OPENAI_API_KEY",
    "const apiKey = readKeyFromBase64Settings(file)",
    '"apiKey": "{env:MY_KEY_1}", "api_key": "description", apiKey: "OPENAI_API_KEY"',
    "task-runner-for-the-2024-release and sk-spinner-with-three-bouncing-dots",
    '"key": "settings.title"',
  ])("%s stays", (text) => {
    expect(fresh().scrub(text)).toBe(text)
  })

  test("one in the environment is removed, whatever its shape", () => {
    process.env.GATEWAY_TOKEN = "open-sesame-1"
    const { scrub } = fresh()
    delete process.env.GATEWAY_TOKEN
    expect(scrub("Say open-sesame-1.")).toBe("Say [redacted].")
  })
})
