import type { Locator } from "playwright-core"

/** Whether its last line is on screen, and not clipped or covered. */
export function isInView(locator: Locator): Promise<boolean> {
  return locator.evaluate((element) => {
    const { left, bottom } = [...element.getClientRects()].at(-1)
    return element.contains(document.elementFromPoint(left + 2, bottom - 4))
  })
}

/** Reaches a control by the keyboard alone, in a few presses of `key`, and uses it. */
export async function tabTo(control: Locator, key = "Tab"): Promise<void> {
  const { keyboard } = control.page()
  for (let presses = 0; !(await control.evaluate((element) => element === document.activeElement)); presses++) {
    if (presses === 20) throw new Error(`${key} does not reach ${control} in 20 presses`)
    await keyboard.press(key)
  }
  await keyboard.press("Enter")
}
