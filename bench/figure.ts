/** One row of the table. Its ratio is `ours / reference`, both measured in the same run. */
export type Figure = {
  figure: string
  ours: number
  reference: number
  /** The same measure for oh-my-opencode-slim. */
  slim?: number
  /** The same measure for the last release. */
  release?: number
  /** Where the ratio lies, with 95% confidence, for a figure that was measured in pairs. */
  interval?: [number, number]
  unit: string
  /** The highest ratio that meets the target. */
  target?: number
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] as number
}

/** One measure of two sides' samples, which were taken in the same rounds. */
export function paired<Sample>(
  ours: Sample[],
  reference: Sample[],
  measure: (sample: Sample) => number,
): Pick<Figure, "ours" | "reference" | "interval"> {
  const [own, other] = [ours.map(measure), reference.map(measure)]
  return { ours: median(own), reference: median(other), interval: pairedInterval(own, other) }
}

/**
 * The 95% interval of the median ratio within a round. It comes from the ranks alone, as in the sign test, since times
 * on a shared machine have long tails.
 */
function pairedInterval(ours: number[], reference: number[]): [number, number] {
  const ratios = ours.map((value, round) => value / reference[round]).toSorted((a, b) => a - b)
  const outside = Math.max(0, Math.floor((ratios.length - 1 - 1.96 * Math.sqrt(ratios.length)) / 2))
  return [ratios[outside], ratios[ratios.length - 1 - outside]]
}

/**
 * Measures each subject once a round and gives each one's samples. Unless they are warm, a first round is thrown away.
 * The order rotates, so that a machine that slows down or speeds up favours none.
 */
export async function interleave<Subject, Sample>(
  subjects: Subject[],
  rounds: number,
  measure: (subject: Subject) => Promise<Sample>,
  { warm = false } = {},
): Promise<Sample[][]> {
  const samples = subjects.map((): Sample[] => [])
  for (let round = warm ? 1 : 0; round <= rounds; round++) {
    for (let turn = 0; turn < subjects.length; turn++) {
      const index = (round + turn) % subjects.length
      const sample = await measure(subjects[index])
      if (round > 0) samples[index].push(sample)
    }
  }
  return samples
}
