import type { Figure } from "./figure.ts"

const HEAD = ["| Group | Figure | Reference | Beside it | Ours |", "|---|---|--:|--:|--:|"]
const MARKED = /(?<=<!-- figures -->\n)[\s\S]*(?=<!-- end of figures -->)/

/** The table's rows, by group. */
export type Rows = Map<string, string[]>

export function figureRow(group: string, measured: Figure): string {
  const { figure, ours, reference, slim, release, interval, unit } = measured
  const amount = (value: number): string =>
    `${value.toLocaleString("en", { maximumFractionDigits: value < 100 ? 1 : 0 })} ${unit}`.trim()
  const ratio = (value: number): string => `${(value / reference).toFixed(2)}×`
  const [who, other] = slim === undefined ? ["release", release] : ["slim", slim]
  const rival = other === undefined ? "" : `${who} ${ratio(other)} (${amount(other)})`
  const range = interval ? `, ${interval.map((end) => end.toFixed(2)).join(" to ")}` : ""
  return row([group, figure, amount(reference), rival, `**${ratio(ours)}** (${amount(ours)})${range}`])
}

/** A line for each figure that has a target. */
export function verdicts(figures: Figure[]): string[] {
  return figures.flatMap(({ figure, ours, reference, target }) => {
    const verdict = ours / reference <= target ? "met" : "MISSED"
    return target === undefined
      ? []
      : `  ${verdict}: ${(ours / reference).toFixed(3)}× for at most ${Number(target.toFixed(2))}×. ${figure}`
  })
}

export function failureRow(group: string): string {
  return row([group, "Not measured", "", "", "**failed**"])
}

export function table(rows: Rows, setting: string): string {
  return [...HEAD, ...[...rows.values()].flat(), "", setting, ""].join("\n")
}

/** The page with these rows in its marked place. Groups that were not run keep the rows they had. */
export function withRows(page: string, groups: string[], rows: Rows, setting: string): string {
  const before = page.match(MARKED)?.[0].split("\n")
  if (!before) throw new Error("The page has no place between <!-- figures --> and <!-- end of figures -->.")
  const kept = (group: string): string[] => before.filter((line) => line.startsWith(`| ${group} |`))
  const all = new Map(groups.map((group) => [group, rows.get(group) ?? kept(group)]))
  return page.replace(MARKED, () => table(all, setting))
}

function row(cells: string[]): string {
  return `| ${cells.join(" | ")} |`
}
