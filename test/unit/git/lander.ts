// One process of lock.test.ts: lands four isolated tasks in the given checkout, and prints the report.
import { join } from "node:path"
import { memoryApp } from "../../../harness/memory-host.ts"
import { drive } from "../engine/drive.ts"

const [checkout, name] = process.argv.slice(2)
const { spawn } = drive(
  memoryApp(checkout, {}, async ({ text, session }) => {
    await Bun.write(join(session.directory, text.split(/\s/)[0]), "")
    return "Written."
  }),
)
console.log(await spawn([1, 2, 3, 4].map((number) => ({ id: name + number, isolate: true }))))
