import type { Figure } from "./figure.ts"

const HEAD = ["| Group | Figure | Reference | Slim | Ours | Target | Result |", "|---|---|--:|--:|--:|--:|---|"]
const MARKED = /(?<=<!-- figures -->\n)[\s\S]*(?=<!-- end of figures -->)/

/** The table's rows, by group. */
export type Rows = Map<string, string[]>

export function figureRow(group: string, { figure, ours, reference, slim, interval, unit, target }: Figure): string {
  const amount = (value: number): string =>
    `${value.toLocaleString("en", { maximumFractionDigits: value < 100 ? 1 : 0 })} ${unit}`.trim()
  // Three places, so that a narrow miss does not read as its own target.
  const ratio = (value: number): string => `${(value / reference).toFixed(3)}×`
  const verdict = target === undefined ? ["", ""] : [`≤ ${target}×`, ours / reference <= target ? "met" : "**missed**"]
  const rival = slim === undefined ? "" : `${ratio(slim)} (${amount(slim)})`
  const range = interval ? `, ${interval.map((end) => end.toFixed(2)).join(" to ")}` : ""
  return row([group, figure, amount(reference), rival, `**${ratio(ours)}** (${amount(ours)})${range}`, ...verdict])
}

export function failureRow(group: string): string {
  return row([group, "Not measured", "", "", "", "", "**failed**"])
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
