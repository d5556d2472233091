import { setTimeout as sleep } from "node:timers/promises"
import { Queue } from "bullmq"
import type { Redis } from "ioredis"
import { messageOf } from "../base/errors.ts"
import { formatDuration } from "../base/format.ts"
import { connect } from "./connection.ts"
import { cancelKey, type Job, type JobResult, KEEP_SECONDS, type Spent, spentKey } from "./protocol.ts"
import type { Fleet } from "./settings.ts"

const CALL_TIMEOUT_MS = 5000
const WORKER_COUNT_MS = 2000

export type JobWatcher = {
  signal: AbortSignal
  /** `spent` has every delivery of the job. `trouble` is set while the queue is down or has no workers. */
  see(news: { active: boolean; finished?: boolean; spent?: Spent[]; trouble?: string }): void
}

type Link = {
  redis: Redis
  queue: Queue<Job, JobResult>
  users: number
  lastError?: string
  workers?: { at: number; count: Promise<number> }
}

const links = new Map<string, Link>()

/** Queues a job unless the server has it, and waits for its result. It polls, because events can be missed. */
export function awaitJob(fleet: Fleet, id: string, job: Job, watcher: JobWatcher): Promise<JobResult> {
  return withLink(fleet, async (link) => {
    let lastWell = Date.now()
    for (;;) {
      const news = await bounded(link, () => look(link, fleet, id, job)).catch((error) => ({
        active: false,
        trouble: `the queue at ${fleet.address} ${troubleOf(messageOf(error))}`,
      }))
      watcher.see(news)
      if ("result" in news && news.result) return news.result
      if (!news.trouble) lastWell = Date.now()
      else if (Date.now() - lastWell > fleet.waitMs)
        throw new Error(`${news.trouble}; gave up after ${formatDuration(fleet.waitMs)}`)
      // Slower with many jobs, so that a large run does not flood the server.
      await sleep(250 + link.users * 5, undefined, { signal: watcher.signal })
    }
  })
}

/** Takes a job off the queue, and tells any worker that has it to stop. */
export function withdrawJob(fleet: Fleet, id: string): Promise<void> {
  return withLink(fleet, (link) =>
    bounded(link, async () => {
      await link.redis.set(cancelKey(fleet.queue, id), "1", "EX", KEEP_SECONDS)
      await link.redis.del(spentKey(fleet.queue, id))
      await link.queue.remove(id)
    }),
  )
}

async function look(
  link: Link,
  fleet: Fleet,
  id: string,
  job: Job,
): Promise<Parameters<JobWatcher["see"]>[0] & { result?: JobResult }> {
  const { queue, redis } = link
  const state = await queue.getJobState(id)
  // Also after a restart of a server that keeps nothing on disk.
  if (state === "unknown") {
    await (fleet.concurrency ? queue.setGlobalConcurrency(fleet.concurrency) : queue.removeGlobalConcurrency())
    await queue.add("attempt", job, {
      jobId: id,
      removeOnComplete: { age: KEEP_SECONDS },
      removeOnFail: { age: KEEP_SECONDS },
    })
  }
  const spent = (await redis.hvals(spentKey(fleet.queue, id))).map((text): Spent => JSON.parse(text))
  if (state === "completed" || state === "failed") {
    const ended = await queue.getJob(id)
    // It was queued before an upgrade, and its result would be misread. The next look queues it again.
    if (ended && ended.data.version !== job.version) return ended.remove().then(() => ({ active: false, spent }))
    const ending = { status: "failed", cause: "fleet", detail: `the worker failed: ${ended?.failedReason}` } as const
    return { active: true, finished: true, spent, result: ended?.returnvalue ?? { ending, report: "", checks: [] } }
  }

  if (Date.now() - (link.workers?.at ?? 0) > WORKER_COUNT_MS)
    link.workers = { at: Date.now(), count: countWorkers(queue) }
  const trouble = (await link.workers?.count)
    ? undefined
    : `the queue ${fleet.queue} has no workers (start one with "opencode-ultra worker")`
  return { active: state === "active", spent, trouble }
}

function troubleOf(message: string): string {
  return /\b(CROSSSLOT|MOVED|CLUSTERDOWN)\b/.test(message)
    ? "runs in cluster mode, and the fleet needs a server that does not"
    : `cannot be reached (${message})`
}

/** Counting needs `CLIENT LIST`, which hosted servers often withhold. Any job under way then stands for a worker. */
function countWorkers(queue: Link["queue"]): Promise<number> {
  return queue.getWorkersCount().catch(() => queue.getActiveCount())
}

/** BullMQ's calls block for as long as the server is down. */
async function bounded<T>(link: Link, call: () => Promise<T>): Promise<T> {
  const late = Promise.withResolvers<never>()
  const timer = setTimeout(() => late.reject(new Error(link.lastError ?? "no answer")), CALL_TIMEOUT_MS)
  try {
    return await Promise.race([call(), late.promise])
  } catch (error) {
    // Of a lost connection, ioredis says only that it ran out of retries.
    throw link.redis.status !== "ready" && link.lastError ? new Error(link.lastError) : error
  } finally {
    clearTimeout(timer)
  }
}

/** All of a process's jobs share one connection, which closes with the last of them. */
async function withLink<T>(fleet: Fleet, use: (link: Link) => Promise<T>): Promise<T> {
  const key = `${fleet.url} ${fleet.queue}`
  const link = links.get(key) ?? openLink(fleet)
  links.set(key, link)
  link.users++
  try {
    return await use(link)
  } finally {
    if (--link.users === 0) {
      links.delete(key)
      link.redis.disconnect()
    }
  }
}

function openLink(fleet: Fleet): Link {
  const note = (error: Error): void => {
    link.lastError = error.message || ("code" in error ? String(error.code) : undefined)
  }
  const redis = connect(fleet, note, { maxRetriesPerRequest: 1 })
  // The version check prints its advice to the console.
  const queue = new Queue<Job, JobResult>(fleet.queue, { connection: redis, skipVersionCheck: true })
  const link: Link = { redis, queue, users: 0 }
  queue.on("error", note)
  return link
}
