type Truthy<T> = Exclude<T, false | 0 | "" | null | undefined>

/** Waits for a condition to hold, and returns its value. */
export async function until<T>(condition: () => T | Promise<T>, timeoutMs = 90_000): Promise<Truthy<T>> {
  const deadline = Date.now() + timeoutMs
  for (let pause = 20; Date.now() < deadline; pause = Math.min(pause * 1.5, 200)) {
    const value = await condition()
    if (value) return value as Truthy<T>
    await Bun.sleep(pause)
  }
  throw new Error(`Still false after ${timeoutMs} ms: ${condition}`)
}
