import { existsSync } from "node:fs"
import { homedir } from "node:os"
import { join } from "node:path"
import { createServer } from "../../../src/host/v1/index.ts"
import { createSetup } from "../../../src/host/v2/index.ts"
import { record, startPlugin } from "./plugin.ts"

export default {
  id: "port-probe",
  async server(input: any) {
    await held(input.directory)
    return createServer(startPlugin)(input)
  },
  async setup(ctx: any) {
    if (!ctx.session) return
    await held(ctx.location.directory)
    return createSetup(startPlugin)({ ...ctx, model: unreliable(ctx.model), agent: unreliable(ctx.agent) })
  },
}

/** An instance does not finish starting while `<its folder>.hold` exists. */
async function held(directory: string): Promise<void> {
  record("starting", { directory })
  while (existsSync(`${directory}.hold`)) await Bun.sleep(20)
}

/** Listing fails while `~/outage` exists. */
function unreliable(domain: any): object {
  const list = (query: unknown) =>
    existsSync(join(homedir(), "outage")) ? Promise.reject(new Error("An outage.")) : domain.list(query)
  return { ...domain, list }
}
