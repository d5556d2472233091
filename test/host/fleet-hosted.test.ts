import { expect, test } from "bun:test"
import { join } from "node:path"
import { Redis } from "ioredis"
import { startCli } from "../../harness/cli.ts"
import { createFleet, queueServer } from "../../harness/fleet.ts"
import { inMemory, shell, until } from "../../harness/index.ts"
import { scriptTeam, steps, tasks } from "./team.ts"

inMemory("a fleet on hosted services", (host) => {
  test.if(Boolean(queueServer && Bun.which("git-lfs")))(
    "works without CLIENT LIST, and carries LFS files",
    async () => {
      const app = await host.sandbox({ files: { ".gitattributes": "*.bin filter=lfs -text\n" } })
      app.git("lfs", "install", "--skip-repo")
      await using fleet = createFleet(app)
      app.git("remote", "set-url", "origin", `file://${fleet.origin}`)
      app.write({ "given.bin": "not pushed yet\n" })
      app.git("add", "given.bin")
      app.git("commit", "-m", "Add a large file")
      await fleet.startServer()
      const admin = new Redis(fleet.env.OPENCODE_ULTRA_FLEET_URL)
      await admin.call("ACL", "SETUSER", "default", "-@dangerous")
      admin.disconnect()

      scriptTeam(app, { w: steps([shell("tr a-z A-Z < given.bin > made.bin")]) })
      const plan = join(app.home, "plan.json")
      app.write({ [plan]: JSON.stringify(tasks([{ id: "w", remote: true, check: "grep -q PUSHED made.bin" }])) })
      const coordinator = startCli(app, ["run", plan], { env: fleet.env })
      await until(
        () => /no workers|cannot be reached/.test(coordinator.stderr()) || coordinator.process.exitCode !== null,
      )
      expect(coordinator.stderr()).toContain("has no workers")
      const worker = await fleet.worker()

      const { stdout, stderr } = await coordinator.ended
      expect(stdout).toContain("w: verified")
      expect(stderr + worker.stderr()).not.toContain("NOPERM")
      expect(app.read("made.bin")).toBe("NOT PUSHED YET\n")
      expect(app.git("show", "HEAD:made.bin")).toStartWith("version https://git-lfs")
    },
  )
})
