import { createSetup } from "./host/v2/index.ts"
import { startPlugin } from "./plugin.ts"

export default { id: "opencode-ultra", setup: createSetup(startPlugin) }
