import { existsSync } from "node:fs"
import { homedir } from "node:os"
import { join } from "node:path"
import type { record, startPlugin } from "./plugin.ts"

type Probe = { record: typeof record; startPlugin: typeof startPlugin }

/** Out of OpenCode 2's sight, as in src/index.js, so that all instances share these modules. */
const load = (path: string) => import(import.meta.resolve(path))
const loadProbe = (): Promise<Probe> => load("./plugin.ts")

export default {
  id: "port-probe",
  async server(input: any) {
    await held(input.directory)
    const { createServer } = await load("../../../src/host/v1/index.ts")
    const { startPlugin } = await loadProbe()
    return createServer(startPlugin)(input)
  },
  async setup(ctx: any) {
    if (!ctx.session) return
    await held(ctx.location.directory)
    const { createSetup } = await load("../../../src/host/v2/index.ts")
    const { startPlugin } = await loadProbe()
    return createSetup(startPlugin)({ ...ctx, model: unreliable(ctx.model), agent: unreliable(ctx.agent) })
  },
}

/** An instance does not finish starting while `<its folder>.hold` exists. */
async function held(directory: string): Promise<void> {
  const { record } = await loadProbe()
  record("starting", { directory })
  while (existsSync(`${directory}.hold`)) await Bun.sleep(20)
}

/** Listing fails while `~/outage` exists. */
function unreliable(domain: any): object {
  const list = (query: unknown) =>
    existsSync(join(homedir(), "outage")) ? Promise.reject(new Error("An outage.")) : domain.list(query)
  return { ...domain, list }
}
