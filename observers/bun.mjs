// Preloaded into `bun test`, whose JUnit report has the tests but not what they loaded.
import { afterAll } from "bun:test"
import { newRecord } from "./record.cjs"

afterAll(() => newRecord().add([{ loaded: Object.keys(require.cache) }]))
