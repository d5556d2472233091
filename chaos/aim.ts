import type { Session } from "../harness/index.ts"
import { type Target, THROWS, type Turn } from "./faults.ts"
import { type Watch, watchPhases } from "./phases.ts"
import type { Fault, Phase } from "./scenario.ts"

export type Thrown = Fault & { at: number }

export type Thrower = Watch & {
  /** The faults that hit an unfinished run. */
  thrown: Thrown[]
  /** Throws the faults that come due until the turn ends. Resolves once they have all passed, with what cut it short. */
  during(session: Session, answering: Promise<unknown>): Promise<Turn["cutBy"]>
}

export function aim(target: Omit<Target, "turn">): Thrower {
  const waiting = new Set(target.scenario.faults)
  const entered: Phase[] = []
  const thrown: Thrown[] = []
  const underWay: Promise<void>[] = []
  const errors: unknown[] = []
  let current: (Turn & { firstEvent: number }) | undefined

  function liveTurn(): Turn | undefined {
    if (!current || current.cutBy) return undefined
    const events = watch.events().slice(current.firstEvent)
    const has = (...types: string[]): boolean => events.some(({ type }) => types.includes(type))
    return has("created", "resumed") && !has("ended") ? current : undefined
  }

  async function attempt(fault: Fault): Promise<void> {
    waiting.delete(fault)
    if (fault.delayMs > 0) await Bun.sleep(fault.delayMs)
    const [turn, at] = [liveTurn(), Date.now()]
    if (turn && (await THROWS[fault.kind]({ ...target, turn }, fault))) thrown.push({ ...fault, at })
    else waiting.add(fault)
  }

  const watch = watchPhases(target.stage, (phase) => {
    entered.push(phase)
    const times = entered.filter((each) => each === phase).length
    const due = [...waiting].filter((fault) => current && fault.phase === phase && fault.nth <= times)
    underWay.push(...due.map((fault) => attempt(fault).catch((error) => void errors.push(error))))
  })

  return {
    ...watch,
    thrown,
    async during(session, answering) {
      const turn: Turn = { session, over: Promise.allSettled([answering]) }
      current = Object.assign(turn, { firstEvent: watch.events().length })
      await turn.over
      current = undefined
      await Promise.all(underWay.splice(0))
      if (errors.length > 0) throw errors[0]
      return turn.cutBy
    },
  }
}
