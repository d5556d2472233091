import { plural } from "../base/format.ts"
import { lookalikeOf } from "./lookalike.ts"

/** What a registry says of one version. A fact that it lacks is left out. */
export type Facts = {
  name: string
  version: string
  createdAt?: number
  releasedAt?: number
  weeklyDownloads?: number
  maintainers?: number
  repository?: string
  licence?: string
  provenance?: true
  installScripts: string[]
  deprecation?: string
}

type TrustItem = { name: string; finding: string; points: number; most: number }
export type Trust = { score: number; items: TrustItem[] }

type Finding = [text: string, points: number]

const DAY_MS = 86_400_000
/** Takes even a package that is perfect otherwise down to the default threshold. */
const ALARM = -35
/** A package in such wide use is known by its own name, as preact is beside react. */
const ESTABLISHED_DOWNLOADS = 100_000

export function scoreTrust(facts: Facts, now: number): Trust {
  const daysSince = (time?: number): number | undefined =>
    time === undefined ? undefined : Math.max(0, Math.floor((now - time) / DAY_MS))
  const { installScripts, deprecation } = facts
  const items = [
    item("age", 15, daysSince(facts.createdAt), (days) => [
      `first published ${plural(days, "day")} ago`,
      5 * reached(days, [30, 180, 365]),
    ]),
    item("recency", 10, daysSince(facts.releasedAt), (days) => [
      `this version is ${plural(days, "day")} old`,
      10 - 5 * reached(days, [180, 730]),
    ]),
    item("use", 20, facts.weeklyDownloads, (count) => [
      `${plural(count, "download")} a week`,
      5 * reached(count, [50, 500, 5000, 50_000]),
    ]),
    item("maintainers", 10, facts.maintainers, (count) => [String(count), 5 * reached(count, [1, 2])]),
    item("repository", 10, facts.repository, (url) => [url, 10]),
    item("licence", 5, facts.licence, (licence) => [licence, /^unlicensed$/i.test(licence) ? 0 : 5]),
    item("provenance", 10, facts.provenance, () => ["attested", 10]),
    item("install scripts", 10, installScripts, (names) => (names.length > 0 ? [names.join(", "), -10] : ["none", 10])),
    item("deprecation", 5, deprecation ?? "", (why) => (why ? [`deprecated: ${why}`, ALARM] : ["none", 5])),
    item("name", 5, facts, nameFinding),
  ]
  const total = items.reduce((sum, { points }) => sum + points, 0)
  return { score: Math.max(0, total), items }
}

function item<Fact>(name: string, most: number, fact: Fact | undefined, judge: (fact: Fact) => Finding): TrustItem {
  const [finding, points] = fact === undefined ? ["unknown", 0] : judge(fact)
  return { name, finding, points, most }
}

function reached(value: number, steps: number[]): number {
  return steps.filter((step) => value >= step).length
}

function nameFinding({ name, weeklyDownloads = 0 }: Facts): Finding {
  const popular = weeklyDownloads >= ESTABLISHED_DOWNLOADS ? undefined : lookalikeOf(name)
  return popular ? [`close to the popular ${popular}`, ALARM] : ["not close to a popular one", 5]
}
