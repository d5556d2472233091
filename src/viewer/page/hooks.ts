import type { RefObject } from "preact"
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks"

/** A sticky heading may cover this much of a list. */
const EDGE_PIXELS = 20

/** Binds single keys, except while the user types or a dialog is open. */
export function useKeys(bindings: Record<string, () => void>): void {
  const current = useRef(bindings)
  current.current = bindings
  useLayoutEffect(() => {
    const press = (event: KeyboardEvent): void => {
      const typing = event.target instanceof Element && event.target.matches("input[type=search], select")
      if (typing || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return
      const action = current.current[event.key]
      if (!action) return
      event.preventDefault()
      action()
    }
    addEventListener("keydown", press)
    return () => removeEventListener("keydown", press)
  }, [])
}

/** Binds two keys to the previous and the next of `items`. */
export function useStepKeys<T>(
  [back, forth]: [string, string],
  items: T[],
  current: T | undefined,
  choose: (item: T) => void,
): void {
  const step = (by: number) => (): void => {
    const item = items[Math.max(0, items.indexOf(current as T) + by)]
    if (item !== undefined) choose(item)
  }
  useKeys({ [back]: step(-1), [forth]: step(1) })
}

/** The time, renewed every `ms` while that is given. */
export function useNow(ms: number | undefined): number {
  const [, setTick] = useState(0)
  useEffect(() => {
    if (!ms) return
    const timer = setInterval(() => setTick(Date.now()), ms)
    return () => clearInterval(timer)
  }, [ms])
  return Date.now()
}

/** Centres the list's current item when it is out of sight. `scrollIntoView` would move the page around the list too. */
export function useCurrentInView<T extends HTMLElement>(selected: unknown): RefObject<T | null> {
  const list = useRef<T>(null)
  useEffect(() => {
    const frame = list.current?.getBoundingClientRect()
    const item = list.current?.querySelector("[aria-current=true]")?.getBoundingClientRect()
    if (!frame || !item) return
    const shift = (start: "top" | "left", end: "bottom" | "right"): number =>
      item[start] < frame[start] + EDGE_PIXELS || item[end] > frame[end]
        ? (item[start] + item[end] - frame[start] - frame[end]) / 2
        : 0
    list.current?.scrollBy(shift("left", "right"), shift("top", "bottom"))
  }, [selected])
  return list
}
