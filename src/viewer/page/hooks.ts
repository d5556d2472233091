import type { RefObject } from "preact"
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks"

/** A sticky heading may cover this much of a list. */
const EDGE_PIXELS = 20

const LOOK_MS = 20

const bound = new Set<{ current: Record<string, () => void> }>()
/** Keys that were pressed before the part of the page that takes them had loaded, and all since. */
const early: string[] = []

const actionsOf = (key: string): (() => void)[] => [...bound].flatMap(({ current }) => current[key] ?? [])
const isLoading = (): boolean => document.querySelector(".loading") !== null
const isTyping = (): boolean => Boolean(document.activeElement?.matches("input, select, textarea"))
const hasDialog = (): boolean => document.querySelector("dialog[open]") !== null

addEventListener("keydown", (event: KeyboardEvent) => {
  const { key } = event
  if (key === "Escape") early.length = 0
  if (event.ctrlKey || event.metaKey || event.altKey || key.length > 1) return
  if (early.length === 0 && (isTyping() || hasDialog())) return
  const actions = actionsOf(key)
  const waits = early.length > 0 || (actions.length === 0 && key !== " " && isLoading())
  if (waits || actions.length > 0) event.preventDefault()
  if (!waits) for (const action of actions) action()
  else if (early.push(key) === 1) setTimeout(pressEarlyKey, LOOK_MS)
})

function pressEarlyKey(): void {
  const [key] = early
  if (key === undefined) return
  if (isTyping() || hasDialog() || actionsOf(key).length > 0 || !isLoading()) {
    early.shift()
    if (isTyping()) document.execCommand("insertText", false, key)
    else if (!hasDialog()) for (const action of actionsOf(key)) action()
  }
  if (early.length > 0) setTimeout(pressEarlyKey, LOOK_MS)
}

/** Binds single keys, except while the user types or a dialog is open. */
export function useKeys(bindings: Record<string, () => void>): void {
  const current = useRef(bindings)
  current.current = bindings
  useLayoutEffect(() => {
    bound.add(current)
    return () => void bound.delete(current)
  }, [])
}

/** Enter and Escape belong to an input method while it converts. Safari says so only by the key's code. */
export function isConverting({ isComposing, keyCode }: KeyboardEvent): boolean {
  return isComposing || keyCode === 229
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
  useKeys(items.length > 0 ? { [back]: step(-1), [forth]: step(1) } : {})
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
