/** Divides `total` among claims of these sizes. A small claim is met whole, and the large ones share what it leaves. */
export function fairShares(sizes: number[], total: number): number[] {
  const shares = [...sizes]
  let left = total
  const smallestFirst = [...sizes.entries()].sort(([, a], [, b]) => a - b)
  for (const [rank, [index, size]] of smallestFirst.entries()) {
    shares[index] = Math.min(size, Math.floor(left / (sizes.length - rank)))
    left -= shares[index]
  }
  return shares
}
