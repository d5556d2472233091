import { randomBytes } from "node:crypto"
import { once } from "node:events"
import { DelayedError, type Job as QueuedJob, Worker } from "bullmq"
import type { Redis } from "ioredis"
import { messageOf } from "../../base/errors.ts"
import type { Project } from "../../base/project.ts"
import { cleanUpAfter, interruptedRuns } from "../../engine/recovery.ts"
import { connect } from "../../fleet/connection.ts"
import {
  cancelKey,
  type Job,
  type JobResult,
  KEEP_SECONDS,
  PROTOCOL,
  type Spent,
  spentKey,
} from "../../fleet/protocol.ts"
import { removeRefs } from "../../fleet/refs.ts"
import type { Fleet } from "../../fleet/settings.ts"
import type { OwnOpenCode } from "../own-opencode.ts"
import { deliver } from "./delivery.ts"

/** A job that takes this many workers down with it fails instead of taking the rest. */
const MAX_REDELIVERIES = 5

type Shift = {
  fleet: Fleet
  project: Project
  opencode: OwnOpenCode
  concurrency: number
  /** Aborting hands the running jobs back to the queue and ends the shift. */
  signal: AbortSignal
  log(line: string): void
}

/** The two reconnect apart, so one being up says nothing about the other. */
type Connections = {
  /** BullMQ's own. Its calls wait for the server. */
  patient: Redis
  /** For use while a job runs. Its calls fail at once, or the job would stall with the server. */
  hasty: Redis
}

/** Takes jobs until it is told to stop, and throws if its OpenCode dies. */
export async function work(shift: Shift): Promise<void> {
  const { fleet, log } = shift
  await clearDeadDeliveries(shift)
  let lastError = ""
  const onError = (error: Error): void => {
    if (error.message !== lastError) log(`Queue at ${fleet.address}: ${error.message}`)
    lastError = error.message
  }
  const patient = connect(fleet, onError, { maxRetriesPerRequest: null })
  const hasty = connect(fleet, onError, { enableOfflineQueue: false, commandTimeout: 5000 })
  const ending = new AbortController()
  const worker = new Worker<Job, JobResult>(
    fleet.queue,
    (job, token) => handle(job, token as string, { patient, hasty }, { ...shift, signal: ending.signal }),
    {
      connection: patient,
      skipVersionCheck: true,
      concurrency: shift.concurrency,
      lockDuration: fleet.leaseMs,
      stalledInterval: fleet.leaseMs / 3,
      maxStalledCount: MAX_REDELIVERIES,
    },
  )
  worker.on("error", onError)
  patient.on("ready", () => {
    lastError = ""
    log(`Waiting for tasks on ${fleet.queue} at ${fleet.address}, ${shift.concurrency} at a time.`)
  })
  patient.once("ready", async () => {
    // Hosted servers may withhold this.
    const policy = (await patient.info("memory").catch(() => "")).match(/^maxmemory_policy:(\S+)/m)?.[1]
    if (policy && policy !== "noeviction")
      log(
        `The server's maxmemory-policy is ${policy}. Set it to noeviction, or a job may be dropped and paid for twice.`,
      )
  })

  const lastWords = await Promise.race([shift.opencode.ended, once(shift.signal, "abort").then(() => undefined)])
  ending.abort()
  if (patient.status === "ready") await worker.close()
  if (lastWords !== undefined) throw new Error(`OpenCode ended, so this worker stops. It said:\n${lastWords}`)
}

async function handle(
  queued: QueuedJob<Job>,
  token: string,
  { patient, hasty }: Connections,
  shift: Shift,
): Promise<JobResult> {
  const { fleet, log, signal } = shift
  const { id: jobID = "", data: job } = queued
  if (job.version !== PROTOCOL) throw new Error("it runs another version of opencode-ultra than the coordinator")
  if (await patient.exists(cancelKey(fleet.queue, jobID))) throw new Error("the job was withdrawn")
  const id = randomBytes(6).toString("hex")
  let wanted = true

  /** While the server is down nothing is known, so the work goes on. */
  async function report(redis: Redis, spent: Spent): Promise<boolean> {
    try {
      const key = spentKey(fleet.queue, jobID)
      await redis.multi().hset(key, id, JSON.stringify(spent)).expire(key, KEEP_SECONDS).exec()
      wanted &&=
        !(await redis.exists(cancelKey(fleet.queue, jobID))) &&
        (await redis.get(`${queued.queueQualifiedName}:${jobID}:lock`)) === token
    } catch (error) {
      if (redis.status === "ready") log(`${jobID}: ${messageOf(error)}`)
    }
    return wanted && !signal.aborted
  }

  log(`${jobID}: started`)
  let spent: Spent = {}
  const remember = (latest: Spent): Promise<boolean> => {
    spent = latest
    return report(hasty, latest)
  }
  const [outcome] = await Promise.allSettled([deliver({ id, job, report: remember }, fleet, shift.opencode)])
  const result = outcome.status === "fulfilled" ? outcome.value : undefined
  if (!(await report(patient, spent))) {
    // The coordinator may be gone or done by now, so nobody else would remove this ref.
    if (result?.work) await removeRefs(fleet, result.work.ref)
    log(`${jobID}: ${wanted ? "handed back" : "withdrawn, or taken over by another worker"}`)
    // Refused when the job is no longer this worker's. Any other failure is mended when the lease runs out.
    await queued.moveToDelayed(Date.now(), token).catch(() => undefined)
    throw new DelayedError()
  }
  log(`${jobID}: ${result?.ending.status ?? "failed"}`)
  if (outcome.status === "rejected") throw outcome.reason
  return outcome.value
}

/** A worker that was killed here left runs that never ended. Its jobs have gone to others. */
async function clearDeadDeliveries({ project }: Shift): Promise<void> {
  for (const run of interruptedRuns(project.repository)) {
    if (run.kind !== "fleet" || !run.landing) continue
    await cleanUpAfter(run, { giveUp: true })
  }
}
