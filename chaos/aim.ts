import { type Target, THROWS, type Turn } from "./faults.ts"
import { type Watch, watchPhases } from "./phases.ts"
import type { Fault, Phase, Scenario } from "./scenario.ts"

/** With `isInMove`, the user's files or branch were being moved. */
export type Thrown = Fault & { at: number; act: Act; isInMove: boolean }

type Act = keyof Scenario["faults"]

export type Thrower = Watch & {
  /** The faults that hit an unfinished run or command. */
  thrown: Thrown[]
  /** Throws the act's faults that come due until the turn is over. Resolves once they have all passed. */
  during(act: Act, turn: Turn): Promise<void>
}

export function aim(target: Omit<Target, "turn">): Thrower {
  const { faults } = target.scenario
  const spent = new Set<Fault>()
  const entered: string[] = []
  const thrown: Thrown[] = []
  const underWay: Promise<void>[] = []
  const errors: unknown[] = []
  let current: { act: Act; turn: Turn; firstEvent: number } | undefined

  function isLive(turn: Turn): boolean {
    if (current?.turn !== turn || turn.cutBy) return false
    const events = watch.events().slice(current.firstEvent)
    const has = (...types: string[]): boolean => events.some(({ type }) => types.includes(type))
    return current.act !== "run" || (has("created", "resumed") && !has("ended"))
  }

  async function attempt(fault: Fault, act: Act, turn: Turn): Promise<void> {
    spent.add(fault)
    if (fault.delayMs > 0) await Bun.sleep(fault.delayMs)
    const when = { at: Date.now(), act, isInMove: watch.isMoving() }
    if (isLive(turn) && (await THROWS[fault.kind]({ ...target, turn }, fault))) thrown.push({ ...fault, ...when })
    else spent.delete(fault)
  }

  const watch = watchPhases(target.stage, (phase: Phase) => {
    if (!current) return
    const { act, turn } = current
    entered.push(`${act} ${phase}`)
    const times = entered.filter((each) => each === entered.at(-1)).length
    const due = faults[act].filter((fault) => !spent.has(fault) && fault.phase === phase && fault.nth <= times)
    underWay.push(...due.map((fault) => attempt(fault, act, turn).catch((error) => void errors.push(error))))
  })

  return {
    ...watch,
    thrown,
    async during(act, turn) {
      current = { act, turn, firstEvent: watch.events().length }
      await turn.over
      current = undefined
      await Promise.all(underWay.splice(0))
      if (errors.length > 0) throw errors[0]
    },
  }
}
