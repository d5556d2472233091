export const isHash = (name: string): boolean => /^[0-9a-f]{40,}$/.test(name)

/** Remembers the latest answers about objects. Those that are named by their hashes never change, but a ref may move. */
export function recentAnswers<T>(size: number): (names: string[], ask: () => Promise<T>) => Promise<T> {
  const answers = new Map<string, T>()
  return async (names, ask) => {
    if (!names.every(isHash)) return ask()
    const key = names.join(" ")
    const answer = answers.get(key) ?? (await ask())
    answers.delete(key)
    answers.set(key, answer)
    if (answers.size > size) answers.delete(answers.keys().next().value as string)
    return answer
  }
}
