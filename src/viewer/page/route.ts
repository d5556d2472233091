import { useEffect, useState } from "preact/hooks"

/** Everything that a reload must bring back: `#/runs/RUN/TASK?tab=diff`, `#/sessions/ID/7`, `#/search?q=text`. */
export type Route = { section: "runs" | "sessions" | "search"; id?: string; item?: string; query: URLSearchParams }

export function href(
  path: (string | number | undefined)[],
  query: Record<string, string | null | undefined> = {},
): string {
  const steps = path.flatMap((step) => (step === undefined ? [] : encodeURIComponent(step)))
  const given = Object.entries(query).filter((pair): pair is [string, string] => Boolean(pair[1]))
  return `#/${steps.join("/")}${given.length > 0 ? `?${new URLSearchParams(given)}` : ""}`
}

/** Replacing keeps small steps, such as moving down a list, out of the Back button's way. */
export function go(address: string, replace = false): void {
  if (replace) location.replace(address)
  else location.assign(address)
  // The browser's own event can come after the next key press, which would then step from the old place.
  dispatchEvent(new Event("hashchange"))
}

export function useRoute(): Route {
  const [hash, setHash] = useState(location.hash)
  useEffect(() => {
    const update = (): void => setHash(location.hash)
    update()
    addEventListener("hashchange", update)
    return () => removeEventListener("hashchange", update)
  }, [])
  const [path = "", query] = hash.slice(2).split(/\?(.*)/)
  // Unlike decodeURIComponent, this does not throw on an address that was cut short.
  const [section, id, item] = path.split("/").map((step) => new URLSearchParams(`s=${step}`).get("s") || undefined)
  const known = section === "sessions" || section === "search" ? section : "runs"
  return { section: known, id, item, query: new URLSearchParams(query) }
}
