import { defineCommand } from "citty"
import { findProject } from "../../base/project.ts"
import { currentSettings } from "../../config/settings.ts"
import { checkoutToCopy } from "../../engine/landing/place.ts"
import { fleetOf, URL_VARIABLE } from "../../fleet/settings.ts"
import { driveFlags } from "../drive-run.ts"
import { startOpenCode } from "../own-opencode.ts"

export default defineCommand({
  meta: { name: "worker", description: "Take remote tasks from the fleet's queue, in a clone of the repository" },
  args: {
    concurrency: { type: "string", default: "2", valueHint: "N", description: "Tasks at once" },
    model: driveFlags.model,
  },
  async run({ args }) {
    const concurrency = Number(args.concurrency)
    if (!Number.isInteger(concurrency) || concurrency < 1)
      throw new Error(`--concurrency is a whole number above 0, not "${args.concurrency}".`)
    const project = findProject(process.cwd())
    if (!project.checkout) throw new Error("Start the worker in a clone of the repository.")
    const fleet = await fleetOf(currentSettings(project).config, await checkoutToCopy(project.directory))
    // The agents' shells would inherit the queue's password.
    delete process.env[URL_VARIABLE]

    const { work } = await import("../worker/shift.ts")
    const stop = new AbortController()
    const onSignal = (): void => (stop.signal.aborted ? process.exit(130) : stop.abort())
    const opencode = await startOpenCode(project, "opencode-ultra worker", args.model)
    process.on("SIGINT", onSignal).on("SIGTERM", onSignal)
    try {
      await work({ fleet, project, opencode, concurrency, signal: stop.signal, log: console.error })
    } finally {
      await opencode.close()
    }
    // A connection that is still retrying would keep the process alive.
    process.exit(0)
  },
})
