import { createSetup } from "../../../src/host/v2/index.ts"
import { startProbe } from "./plugin.ts"

export default { id: "port-probe", setup: createSetup(startProbe) }
