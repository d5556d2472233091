// Slow: it starts a queue server and workers.
import { expect } from "bun:test"
import { join } from "node:path"
import { Queue, Worker } from "bullmq"
import { Redis } from "ioredis"
import { startCli } from "../../harness/cli.ts"
import { createFleet, queueServer, type TestFleet } from "../../harness/fleet.ts"
import { allHosts, freePort, type Sandbox, shell, until } from "../../harness/index.ts"
import { answerTo, requestsOf, scriptTeam, spawnOrder, steps, tasks } from "./team.ts"

if (!queueServer) console.error("Skipping the fleet's tests: neither valkey-server nor redis-server is on PATH.")

const remote = (id: string, more = {}) => ({ id, remote: true, check: `test -s ${id}.txt`, ...more })
const appends = (id: string) => steps([shell(`echo once >> ${id}.txt`)])
const refsOn = (app: Sandbox) => app.git("ls-remote", "--refs", "origin").match(/refs\/.*/g)

/** Long enough that a worker on a busy machine keeps its job. */
const LEASE_MS = 9000

/** Ends the one lease that is held, which would have run out by itself. */
async function expireLease({ env }: TestFleet) {
  const admin = new Redis(env.OPENCODE_ULTRA_FLEET_URL)
  const [lock] = await admin.keys("*:lock")
  const left = await admin.pttl(lock)
  await admin.del(lock)
  admin.disconnect()
  expect(left).toBeWithin(0, LEASE_MS + 1)
}

allHosts("the fleet", (host, { policy, real }) => {
  if (!queueServer) return

  policy(
    "every task lands once through a killed worker, a frozen one, a server restart and a killed coordinator",
    async () => {
      const app = await host.sandbox({ ultra: { fleet: { leaseMs: LEASE_MS } } })
      await using fleet = createFleet(app)
      await fleet.startServer()
      const ids = ["killed", "frozen", "restarted", "orphaned"]
      const gates = Object.fromEntries(ids.map((id) => [id, Promise.withResolvers<void>()]))
      const held = (id: string) => (request) => gates[id].promise.then(() => appends(id)(request))
      scriptTeam(app, Object.fromEntries(ids.map((id) => [id, held(id)])))
      const chain = ids.map((id, index) => remote(id, { needs: ids.slice(0, index).slice(-1) }))
      app.write({ [join(app.home, "plan.json")]: JSON.stringify(tasks(chain)) })
      const asked = (id: string, times = 1) =>
        until(() => requestsOf(app, id).filter(({ results }) => !results.length).length >= times)

      const doomed = await fleet.worker()
      const coordinator = startCli(app, ["run", join(app.home, "plan.json")], { env: fleet.env })
      await asked("killed")
      doomed.process.kill("SIGKILL")
      await expireLease(fleet)
      const workers = await Promise.all([fleet.worker(), fleet.worker()])
      await until(() => requestsOf(app, "killed")[0].signal.aborted)
      gates.killed.resolve()

      await asked("frozen")
      const sleeper = workers.find((worker) => /-frozen-\w+: started/.test(worker.stderr()))
      sleeper.process.kill("SIGSTOP")
      await expireLease(fleet)
      gates.frozen.resolve()
      await asked("restarted")
      sleeper.process.kill("SIGCONT")
      await until(() => sleeper.stderr().includes("taken over by another worker"))

      await fleet.killServer()
      await until(() => /cannot be reached \(connect ECONNREFUSED/.test(coordinator.stderr()))
      await fleet.startServer()
      gates.restarted.resolve()

      await asked("orphaned")
      coordinator.process.kill("SIGKILL")
      gates.orphaned.resolve()
      await until(async () => (await startCli(app, ["runs"]).ended).stdout.includes("interrupted"))
      const { code, stdout } = await startCli(app, ["resume", "--json"], { env: fleet.env }).ended

      expect(JSON.parse(stdout).tasks.map(({ status }) => status)).toEqual(ids.map(() => "verified"))
      expect([code, ...ids.map((id) => app.read(`${id}.txt`))]).toEqual([0, ...ids.map(() => "once\n")])
      expect([requestsOf(app, "frozen").length, requestsOf(app, "orphaned").length]).toEqual([4, 2])
      expect(JSON.parse(stdout).tasks[3]).toMatchObject({ tokens: 220, model: "a/main" })
      expect([refsOn(app), app.git("branch"), app.git("rev-list", "--count", "HEAD")]).toEqual([
        ["refs/heads/main"],
        "* main",
        "5",
      ])
      for (const { clone, stderr } of workers) {
        expect(app.git("-C", clone, "status", "--short", "--branch")).toBe("## main...origin/main")
        expect(stderr()).not.toContain("moveToFinished")
      }
    },
    400_000,
  )

  policy("a worker with one of its connections still down takes tasks and reports their cost", async () => {
    const app = await host.sandbox()
    await using fleet = createFleet(app)
    await fleet.startServer()
    const cutOff = Promise.withResolvers<void>()
    const ids = ["first", "second"]
    const held = (id: string) => (request) => cutOff.promise.then(() => appends(id)(request))
    scriptTeam(app, Object.fromEntries(ids.map((id) => [id, held(id)])))
    app.write({ [join(app.home, "plan.json")]: JSON.stringify(tasks(ids.map((id) => remote(id)))) })
    await fleet.worker()
    const coordinator = startCli(app, ["run", join(app.home, "plan.json"), "--json"], { env: fleet.env })

    // Only the connection that reports progress ever sends GET. With no room for clients, it cannot come back.
    const admin = new Redis(fleet.env.OPENCODE_ULTRA_FLEET_URL)
    const reporter = await until(async () => `${await admin.client("LIST")}`.match(/^id=(\d+) .* cmd=get /m)?.[1])
    await admin.config("SET", "maxclients", "1")
    await admin.client("KILL", "ID", reporter)
    admin.disconnect()
    cutOff.resolve()

    const verified = { status: "verified", tokens: 220 }
    expect(JSON.parse((await coordinator.ended).stdout).tasks).toMatchObject([verified, verified])
  })

  policy("a .env that workspaces get never reaches the remote, even when the child commits it", async () => {
    const app = await host.sandbox({ files: { ".gitignore": ".env\n", ".worktreeinclude": ".env\n" } })
    await using fleet = createFleet(app)
    await fleet.startServer()
    const { clone } = await fleet.worker()
    app.write({ ".env": "KEY=of-the-user\n", [join(clone, ".env")]: "KEY=of-the-worker\n" })
    const commits = (id: string) =>
      steps([shell(`cat .env && echo 1 > ${id}.txt && git add --force .env ${id}.txt && git commit --message=All`)])
    scriptTeam(app, { near: commits("near"), far: commits("far") })
    const list = [{ id: "near" }, remote("far", { needs: ["near"] })]
    app.write({ [join(app.home, "plan.json")]: JSON.stringify(tasks(list)) })
    const { code } = await startCli(app, ["run", join(app.home, "plan.json")], { env: fleet.env }).ended

    expect(requestsOf(app, "near")[1].results[0].text).toMatch(/KEY=of-the-user[\s\S]*create mode \d+ \.env/)
    expect(requestsOf(app, "far")[1].results[0].text).toMatch(/KEY=of-the-worker[\s\S]*create mode \d+ \.env/)
    expect([code, app.git("ls-files")]).toEqual([0, ".gitignore\n.worktreeinclude\nfar.txt\nnear.txt"])
    // Every object that was ever pushed, since the refs that led to them are gone by now.
    const pushed = app.git("-C", fleet.origin, "cat-file", "--batch-all-objects", "--batch")
    expect(pushed).toContain("far.txt")
    expect(pushed).not.toContain("KEY=")
  })

  policy("work that breaks the gate goes back to the fleet, and neither clone gets a ref", async () => {
    const app = await host.sandbox({ ultra: { verify: { gate: "! ls harm.txt" } } })
    await using fleet = createFleet(app)
    await fleet.startServer(["--maxmemory-policy", "allkeys-lru"])
    scriptTeam(app, {
      near: appends("near"),
      far: (request) =>
        steps([shell(request.firstUser.includes("harm.txt") ? "rm harm.txt" : "echo 1 | tee far.txt harm.txt")])(
          request,
        ),
    })
    const { clone, stderr } = await fleet.worker()
    const refs = () =>
      [app.project, clone].map((folder) => app.git("-C", folder, "for-each-ref", "--format=%(refname)"))
    const before = refs()
    app.write({
      "draft.txt": "not for the fleet",
      [join(app.home, "plan.json")]: JSON.stringify(tasks([{ id: "near" }, remote("far")])),
    })
    const { code, stdout } = await startCli(app, ["run", join(app.home, "plan.json")], { env: fleet.env }).ended

    expect(stdout).toContain("far: verified")
    expect([code, app.git("ls-files"), app.git("status", "--short")]).toEqual([
      0,
      "README.md\nfar.txt\nnear.txt",
      "?? draft.txt",
    ])
    expect([refs(), refsOn(app), requestsOf(app, "far").length]).toEqual([before, ["refs/heads/main"], 4])
    expect(app.git("-C", fleet.origin, "cat-file", "--batch-all-objects", "--batch")).not.toContain("not for the fleet")
    expect(stderr()).toContain("Set it to noeviction")
  })

  policy(
    "a job that a resume queues again starts from the line as it is by then, and an older result is not misread",
    async () => {
      const app = await host.sandbox()
      await using fleet = createFleet(app)
      await fleet.startServer()
      const connection = new Redis(fleet.env.OPENCODE_ULTRA_FLEET_URL, { maxRetriesPerRequest: null })
      const queue = new Queue("ultra-origin", { connection })
      scriptTeam(app, {
        near: (request) => until(() => queue.getWaitingCount()).then(() => appends("near")(request)),
        far: appends("far"),
      })
      app.write({ [join(app.home, "plan.json")]: JSON.stringify(tasks([{ id: "near" }, remote("far")])) })
      const doomed = startCli(app, ["run", join(app.home, "plan.json")], { env: fleet.env })
      await until(() => /near\b.*\bdone/.test(doomed.stderr()))
      doomed.process.kill("SIGKILL")

      const older = new Worker(queue.name, null, { connection })
      const job = await older.getNextJob("token")
      await job.updateData({ ...job.data, version: 1 })
      await job.moveToCompleted(
        { ending: { status: "done" }, report: "", checks: [], ref: "refs/ultra/old" },
        "token",
        false,
      )
      await older.close()
      connection.disconnect()
      await fleet.worker()
      await until(async () => (await startCli(app, ["runs"]).ended).stdout.includes("interrupted"))
      const { code } = await startCli(app, ["resume"], { env: fleet.env }).ended
      expect([code, app.git("ls-files"), refsOn(app)]).toEqual([0, "README.md\nfar.txt\nnear.txt", ["refs/heads/main"]])
    },
  )

  policy("a server in cluster mode is named as that", async () => {
    const app = await host.sandbox({ ultra: { fleet: { waitMs: 1000 } } })
    await using fleet = createFleet(app)
    await fleet.startServer(["--cluster-enabled", "yes", "--cluster-port", freePort()])
    scriptTeam(app, {})
    expect(await answerTo((await app.serve(fleet.env)).session(), spawnOrder([remote("far")]))).toContain(
      "runs in cluster mode",
    )
  })

  real("a worker's OpenCode does a task, which lands with its cost, and Esc stops another", async () => {
    const app = await host.sandbox()
    await using fleet = createFleet(app)
    await fleet.startServer()
    scriptTeam(app, { far: appends("far"), endless: () => ({ hang: true }) })
    const [server] = await Promise.all([app.serve(fleet.env), fleet.worker()])
    const session = await server.session()
    expect(await answerTo(session, spawnOrder([remote("far")]))).toMatch(/## far: verified.*\n.*220 tokens/)
    expect(app.read("far.txt")).toBe("once\n")

    await session.send(spawnOrder([remote("endless")]))
    await until(() => requestsOf(app, "endless").length > 0)
    await session.abort()
    await until(() => requestsOf(app, "endless")[0].signal.aborted)
    await until(() => refsOn(app).length === 1)
    expect(server.output()).not.toMatch(/fleet-secret|ioredis|MaxListeners/)
  })

  policy("over TLS: no workers is reported, and limits, conflicts, budgets and cancel cross the queue", async () => {
    const app = await host.sandbox()
    await using fleet = createFleet(app)
    const [key, certificate] = [join(app.home, "key.pem"), join(app.home, "certificate.pem")]
    const subject = ["-subj", "/CN=fleet", "-addext", "subjectAltName=IP:127.0.0.1"]
    Bun.spawnSync([
      "openssl",
      "req",
      "-x509",
      "-newkey",
      "rsa:2048",
      "-nodes",
      "-keyout",
      key,
      "-out",
      certificate,
      ...subject,
    ])
    fleet.env.OPENCODE_ULTRA_FLEET_URL = fleet.env.OPENCODE_ULTRA_FLEET_URL.replace("redis:", "rediss:")
    const tls = ["--tls-cert-file", certificate, "--tls-key-file", key, "--tls-auth-clients", "no"]
    await fleet.startServer(["--port", "0", "--tls-port", new URL(fleet.env.OPENCODE_ULTRA_FLEET_URL).port, ...tls])
    const configure = (waitMs: number) => {
      const config = { disabled_mcps: ["context7"], fleet: { ca: certificate, concurrency: 1, waitMs } }
      app.write({ [join(app.configDir, "opencode-ultra.json")]: JSON.stringify(config) })
    }
    const resolves = (id: string) => (request) =>
      steps([shell(request.lastUser.includes("conflict") ? "echo both > same.txt" : `echo ${id} > same.txt`)])(request)
    scriptTeam(app, {
      left: resolves("left"),
      right: resolves("right"),
      costly: ({ results }) => ({ calls: [shell(`echo ${results.length}`)], usage: { input: 100_000, output: 0 } }),
      endless: () => ({ hang: true }),
    })

    configure(1000)
    const server = await app.serve(fleet.env)
    const session = await server.session()
    expect(await answerTo(session, spawnOrder([remote("alone")]))).toMatch(/failed \(fleet\).*has no workers/)

    configure(60_000)
    await fleet.worker(2)
    const pair = ["left", "right"].map((id) => remote(id, { check: `grep -e ${id} -e both same.txt` }))
    expect(await answerTo(session, spawnOrder(pair))).toContain("2 verified")
    expect([app.read("same.txt"), app.model.peak]).toEqual(["both\n", 1])

    expect(await answerTo(session, spawnOrder([remote("costly")], { budgetUsd: 0.5 }))).toMatch(
      /\$0\.60[\s\S]*failed \(budget\)/,
    )
    expect(requestsOf(app, "costly")).toHaveLength(2)

    await session.send(spawnOrder([remote("endless")]))
    await until(() => requestsOf(app, "endless").length > 0)
    await session.abort()
    await until(() => requestsOf(app, "endless")[0].signal.aborted)
    await until(() => refsOn(app).length === 1)
    expect(server.output()).not.toMatch(/fleet-secret|ioredis|MaxListeners/)
  })
})
