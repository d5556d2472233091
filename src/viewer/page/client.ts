import { useEffect, useState } from "preact/hooks"
import { messageOf } from "../../base/errors.ts"
import type { Topic } from "../changes.ts"

const token = new URLSearchParams(location.search).get("token") ?? ""
const changes = new EventTarget()

export type Connection = "connecting" | "live" | "lost" | "refused"
export type Loaded<T> = { data?: T; error?: string }

/** A template tag that makes an API path, with each value escaped. */
export function api(text: TemplateStringsArray, ...values: (string | number)[]): string {
  return `/api${String.raw(text, ...values.map(encodeURIComponent))}`
}

export async function send(path: string, init: RequestInit = {}): Promise<Response> {
  const response = await fetch(path, { ...init, headers: { authorization: `Bearer ${token}` } })
  if (!response.ok) throw new Error((await response.json()).error)
  return response
}

export function refresh(topic: Topic): void {
  changes.dispatchEvent(new Event(topic))
}

/**
 * Fetches `path`, and again whenever `topic` changes. Changes that come during a fetch make one more fetch.
 * With `keep`, the last path's data stays until the new one's arrives, so that the page does not blink.
 */
export function useApi<T>(path: string | undefined, topic?: Topic, { keep = false, revision = "" } = {}): Loaded<T> {
  const [state, setState] = useState<Loaded<T> & { path?: string }>({})
  useEffect(() => {
    if (!path) return
    const left = new AbortController()
    let wanted = 0
    const load = async (): Promise<void> => {
      if (wanted++ > 0) return
      while (wanted > 0 && !left.signal.aborted) {
        wanted = 1
        try {
          const data = await (await send(path, { signal: left.signal })).json()
          if (!left.signal.aborted) setState({ path, data })
        } catch (error) {
          // What is on screen stays while the server is away.
          const away = error instanceof TypeError
          if (!left.signal.aborted)
            setState((last) => (away && last.path === path ? last : { path, error: messageOf(error) }))
        }
        wanted -= 1
      }
    }
    void load()
    if (topic) changes.addEventListener(topic, load, { signal: left.signal })
    return () => left.abort()
  }, [path, topic, revision])
  return path && (keep || state.path === path) ? state : {}
}

/** A hidden tab hangs up, because a browser allows only six connections to a server. */
export function useConnection(): Connection {
  const [connection, setConnection] = useState<Connection>("connecting")
  useEffect(() => {
    let source: EventSource | undefined
    const connect = (): void => {
      source?.close()
      if (document.hidden) return
      source = new EventSource(api`/events?token=${token}`)
      source.onmessage = ({ data }) => refresh(data)
      source.onerror = () => setConnection(source?.readyState === EventSource.CLOSED ? "refused" : "lost")
      source.onopen = () => {
        setConnection("live")
        for (const topic of ["runs", "traces", "recording"] as const) refresh(topic)
      }
    }
    connect()
    document.addEventListener("visibilitychange", connect)
    return () => {
      document.removeEventListener("visibilitychange", connect)
      source?.close()
    }
  }, [])
  return connection
}
