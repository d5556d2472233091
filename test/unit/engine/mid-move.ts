/**
 * Acts once, as soon as the condition holds when a file is about to be read. A move reads each file just before it
 * replaces it, and may get through all of them before a timer has its turn.
 */
export function midMove(condition: () => boolean, act: () => void): void {
  const { file } = Bun
  Bun.file = (...args: [any]) => {
    if (condition()) {
      Bun.file = file
      act()
    }
    return file(...args)
  }
}
