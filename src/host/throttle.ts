const INTERVAL_MS = 250

type Throttle = { push(title: string): void; stop(): void }

/** Sends the first line at once, then at most the latest one in each interval. After `stop` it sends nothing. */
export function throttle(send: (title: string) => void): Throttle {
  let latest: string | undefined
  let sent: string | undefined
  let timer: Timer | undefined
  let stopped = false

  function flush(): void {
    timer = undefined
    if (stopped || latest === undefined || latest === sent) return
    sent = latest
    timer = setTimeout(flush, INTERVAL_MS)
    send(sent)
  }

  return {
    push(title) {
      latest = title
      if (!timer) flush()
    },
    stop() {
      stopped = true
      clearTimeout(timer)
    },
  }
}
