// Runs one group in a process of its own, so that it inherits no other's heap, and a hang costs only its own rows.
import { writeFileSync } from "node:fs"

const [name, output] = process.argv.slice(2)
const { run } = await import(`./${name}.ts`)
writeFileSync(output, JSON.stringify(await run()))
process.exit(0)
