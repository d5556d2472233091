import type { RefObject } from "preact"
import { useLayoutEffect } from "preact/hooks"
import { useKeys } from "../hooks.ts"

/** A reader who is this close to the end has not left it. */
const SLACK_PIXELS = 48

/** Lets the arrow and page keys scroll a new panel, unless something else has the focus. */
export function useIdleFocus(panel: RefObject<HTMLElement | null>): void {
  useLayoutEffect(() => {
    if (document.activeElement === document.body) panel.current?.focus({ preventScroll: true })
  }, [])
}

/** Brings a panel's first mark into view, or the first in `part`. */
export function useMarkInView(panel: RefObject<HTMLElement | null>, part: string | null): void {
  useLayoutEffect(() => {
    const inPart = panel.current?.querySelector(`[data-part="${CSS.escape(part ?? "")}"] mark`)
    const mark = inPart ?? panel.current?.querySelector("mark")
    mark?.scrollIntoView({ block: "center" })
  }, [part])
}

/** Keeps the end of a panel in view as its `size` grows, until the reader scrolls away from it. */
export function useEndInView(panel: RefObject<HTMLElement | null>, size: unknown, startsAtEnd: boolean): void {
  const end = (): Element | null | undefined => panel.current?.lastElementChild
  const showEnd = (): void => end()?.scrollIntoView({ block: "end" })
  // Measured while rendering, which is before the new text is in the page.
  const frame = Math.min(innerHeight, panel.current?.getBoundingClientRect().bottom ?? 0)
  const bottom = end()?.getBoundingClientRect().bottom
  const wasAtEnd = bottom === undefined ? startsAtEnd : bottom <= frame + SLACK_PIXELS
  useLayoutEffect(() => {
    if (wasAtEnd) showEnd()
  }, [size])
  useKeys({ f: showEnd })
}
