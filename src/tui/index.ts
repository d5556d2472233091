import { tui } from "./v1.ts"
import { setup } from "./v2.ts"

/** The terminal UI's entry. OpenCode 1 calls `tui` and OpenCode 2 calls `setup`. */
export default { id: "opencode-ultra", tui, setup }
