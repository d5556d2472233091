import type { RefObject } from "preact"
import { useEffect, useRef } from "preact/hooks"

/** In one column, the panel may be a screen away from the link that chose its task. */
export function usePanelInView(chosen: string | undefined): RefObject<HTMLDivElement | null> {
  const body = useRef<HTMLDivElement>(null)
  useEffect(() => {
    if (!chosen) return
    const show = (): void => body.current?.querySelector(".task-panel")?.scrollIntoView({ block: "nearest" })
    const showAgain = ({ target }: Event): void => {
      if (target instanceof Element && target.closest(".run-overview a[aria-current=true]")) show()
    }
    show()
    addEventListener("click", showAgain)
    return () => removeEventListener("click", showAgain)
  }, [chosen])
  return body
}
