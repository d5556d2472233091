/** Times are in milliseconds. `cpu` includes the processes that were started, and `stall` is of the event loop. */
export type Cost = { ms: number; cpu: number; stall: number; processes: number }

/** Adds what some work costs to a name's account. */
export type Meter = <T>(name: string, work: () => T | Promise<T>) => Promise<T>

const TICK_MS = 4
const MAX_ROUNDS = 5
const ENOUGH_MS = 400

const children = { started: 0, cpu: 0 }

// Bun tells the processor time of a child only to whoever started it.
const { spawn } = Bun
Bun.spawn = ((...args: Parameters<typeof spawn>) => {
  const child = spawn(...args)
  children.started += 1
  void child.exited.then(() => {
    children.cpu += Number(child.resourceUsage()?.cpuTime.total ?? 0) / 1000
  })
  return child
}) as typeof spawn

/** Repeats a quick round, and keeps the least of each measure, since other work on the machine only ever adds to it. */
export async function bestOf(round: (meter: Meter) => Promise<unknown>, minRounds = 1): Promise<Map<string, Cost>> {
  const best = new Map<string, Cost>()
  const since = performance.now()
  for (let done = 0; done < minRounds || (done < MAX_ROUNDS && performance.now() - since < ENOUGH_MS); done++) {
    const accounts = new Map<string, Cost>()
    await round((name, work) => {
      const account = accounts.getOrInsert(name, { ms: 0, cpu: 0, stall: 0, processes: 0 })
      return charge(account, work)
    })
    for (const [name, cost] of accounts) {
      const least = best.getOrInsert(name, cost)
      for (const key of Object.keys(cost)) least[key] = Math.min(least[key], cost[key])
    }
  }
  return best
}

async function charge<T>(account: Cost, work: () => T | Promise<T>): Promise<T> {
  const before = counters()
  let ticked = before.ms
  const tick = (): void => {
    account.stall = Math.max(account.stall, performance.now() - ticked)
    ticked = performance.now()
  }
  const timer = setInterval(tick, TICK_MS)
  try {
    return await work()
  } finally {
    clearInterval(timer)
    tick()
    for (const [key, value] of Object.entries(counters())) account[key] += value - before[key]
  }
}

function counters(): Omit<Cost, "stall"> {
  const { user, system } = process.cpuUsage()
  return { ms: performance.now(), cpu: (user + system) / 1000 + children.cpu, processes: children.started }
}
