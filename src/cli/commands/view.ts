import { defineCommand } from "citty"
import { findProject } from "../../base/project.ts"

export default defineCommand({
  meta: { name: "view", description: "Watch runs and read traces in the browser" },
  args: {
    port: { type: "string", default: "3210", description: "The port on 127.0.0.1; 0 takes any free one" },
    open: {
      type: "boolean",
      default: true,
      description: "Open the browser",
      negativeDescription: "Only print the address",
    },
  },
  async run({ args }) {
    if (!/^\d{1,5}$/.test(args.port) || Number(args.port) > 65_535) {
      throw new Error(`--port takes a number from 0 to 65535, not "${args.port}".`)
    }
    const { startViewer } = await import("../../viewer/server.ts")
    const { address } = await startViewer(findProject(process.cwd()), Number(args.port))
    console.log(`The viewer is at ${address}\nPress Ctrl+C to stop it.`)
    if (!args.open) return
    const { openInBrowser } = await import("../../viewer/opening.ts")
    // So that the file which leads the browser here is removed.
    process.once("SIGINT", () => process.exit(130)).once("SIGTERM", () => process.exit(143))
    if (!openInBrowser(address)) console.log("No browser could be started. Open the address yourself.")
  },
})
