import { createServer } from "../../../src/host/v1/index.ts"
import { createSetup } from "../../../src/host/v2/index.ts"
import { startProbe } from "./plugin.ts"

export default {
  id: "port-probe",
  server: createServer(startProbe),
  setup: (ctx: any) => (ctx.session ? createSetup(startProbe)(ctx) : undefined),
}
