import { expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { Validator } from "@cfworker/json-schema"
import { generatedFiles } from "../../../scripts/schema.ts"
import { packagePath } from "../../../src/base/paths.ts"
import { readConfigFile } from "../../../src/config/host-config.ts"

test("the JSON Schema and the table of keys are current; `npm run schema` writes them", async () => {
  for (const [path, text] of Object.entries(await generatedFiles())) expect(readFileSync(path, "utf8")).toBe(text)
})

test("every key is described", async () => {
  const manual = (await generatedFiles())[packagePath("docs", "configuration.md")] as string
  expect(manual.match(/^\| `.*\| {2}\|$/gm)).toBeNull()
})

test("the JSON Schema accepts the example, and finds a mistake inside a profile", () => {
  const validator = new Validator(readConfigFile(packagePath("schema", "opencode-ultra.schema.json")), "7")
  expect(validator.validate(readConfigFile(packagePath("examples", "opencode-ultra.jsonc"))).errors).toEqual([])
  expect(validator.validate({ profiles: { local: { safety: { maxDeph: 1 } } } }).valid).toBe(false)
})
