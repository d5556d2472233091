export type Cached<T> = (() => Promise<T>) & { forget(): void }

/** Loads on first use. A failure is not kept, so the next call tries again. */
export function cached<T>(load: () => Promise<T>): Cached<T> {
  let value: Promise<T> | undefined
  const forget = (): void => {
    value = undefined
  }
  const get = (): Promise<T> => {
    value ??= load().catch((error) => {
      forget()
      throw error
    })
    return value
  }
  return Object.assign(get, { forget })
}
