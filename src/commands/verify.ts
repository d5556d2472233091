import { messageOf } from "../base/errors.ts"
import { noteVerdict } from "../engine/job/news.ts"
import { usersWordsIn } from "../engine/users-words.ts"
import type { Command } from "./command.ts"

export const verifyCommand: Command = {
  name: "verify",
  description: "Test and review this branch's change: /verify [--base REF] [--no-review] [what was asked]",
  async run(text, sessionID, app) {
    const [{ startRun }, { unattendedCall }, { jobOf }, { reportOf }] = await Promise.all([
      import("../engine/start.ts"),
      import("../headless/serve.ts"),
      import("../engine/job/job.ts"),
      import("../engine/report/report.ts"),
    ])
    const [, base] = /(?:^|\s)--base[= ]+(\S+)/.exec(text) ?? []
    const typed = text.replace(/(^|\s)--(base[= ]+\S+|no-review)/g, "").trim()
    // A chat that changed nothing may be about something else.
    const request = typed || (jobOf(app.project, sessionID).length > 0 ? usersWordsIn(sessionID) : undefined)
    const review = /(^|\s)--no-review\b/.test(text) ? false : undefined
    const agent = (await app.host.session(sessionID)).agent ?? (await app.host.defaults()).agent
    const call = await unattendedCall(app, sessionID, agent)
    const live = await startRun(
      app,
      { kind: "verify", title: "", tasks: [], verify: { base, request }, review },
      call,
      true,
    )
    live.done
      .then(async () => noteVerdict(sessionID, await reportOf(live.run, app.config())))
      .catch((error) => app.host.log("warn", `Could not keep the verdict of ${live.run.id}: ${messageOf(error)}`))
    // The result is shown when the run ends, which `opencode run` would not wait for.
    if (app.host.headless) await live.done
    return { show: `${live.run.id} compares this checkout with ${live.run.subject?.base}, and changes nothing.` }
  },
}
