import { useEffect, useRef, useState } from "preact/hooks"
import { messageOf } from "../../base/errors.ts"
import type { Topic } from "../changes.ts"

const token = new URLSearchParams(location.search).get("token") ?? ""
const changes = new EventTarget()

export const SERVER_AWAY =
  "The viewer's server is not answering. Start it again with `opencode-ultra view`, and open the address that it prints."

/** The server's topics, and one that the page raises itself when a search is entered. */
type Subject = Topic | "search"

export type Connection = "connecting" | "live" | "lost" | "refused"
export type Loaded<T> = { data?: T; error?: string }

/** A template tag that makes an API path, with each value escaped. */
export function api(text: TemplateStringsArray, ...values: (string | number)[]): string {
  return `/api${String.raw(text, ...values.map(encodeURIComponent))}`
}

export async function send(path: string, init: RequestInit = {}): Promise<Response> {
  const response = await fetch(path, { ...init, headers: { authorization: `Bearer ${token}` } }).catch((error) => {
    throw error instanceof TypeError ? new Error(SERVER_AWAY) : error
  })
  if (response.ok) return response
  const { error } = await response.json().catch(() => ({}))
  throw new Error(error ?? `The viewer's server answered with status ${response.status}.`)
}

export async function post<T = { done: string }>(path: string, body: object = {}): Promise<T> {
  return (await send(path, { method: "POST", body: JSON.stringify(body) })).json()
}

export function refresh(topic: Subject): void {
  changes.dispatchEvent(new Event(topic))
}

/**
 * Fetches `path`, and again whenever `topic` or `revision` changes. Changes that come during a fetch make one more fetch.
 * With `keep`, the last path's data stays until the new one's arrives, so that the page does not blink.
 */
export function useApi<T>(path: string | undefined, topic?: Subject, { keep = false, revision = "" } = {}): Loaded<T> {
  const [state, setState] = useState<Loaded<T> & { path?: string }>({})
  const reload = useRef<() => unknown>(undefined)
  useEffect(() => void reload.current?.(), [revision])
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
          const away = error instanceof TypeError || messageOf(error) === SERVER_AWAY
          if (!left.signal.aborted)
            setState((last) => (away && last.path === path ? last : { path, error: messageOf(error) }))
        }
        wanted -= 1
      }
    }
    void load()
    reload.current = load
    if (topic) changes.addEventListener(topic, load, { signal: left.signal })
    return () => left.abort()
  }, [path, topic])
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
