import { withoutBun } from "../../../src/index.js"

/** The plugin as it starts in Node. */
export default { id: "without-bun", server: withoutBun }
