import { messageOf } from "../base/errors.ts"
import { listed } from "../base/format.ts"

const MAX_TRIES = 5

/** Files of the user's keep work from being put in or taken out. `tasks` says whose, where that is known. */
export class InTheWay extends Error {
  constructor(
    readonly files: string[],
    readonly tasks: string[] = [],
  ) {
    super(`The user's own changes are in the way, and were left as they are: ${listed(files)}.`)
  }
}

/** The user changed something between a plan and its carrying out. */
export class Outdated extends Error {}

/** A move failed, and so did taking it back. */
export class HalfMoved extends Error {
  constructor(cause: unknown) {
    super(
      `${messageOf(cause)}\nFiles may be changed in part. The next resume, apply or undo of this run puts them back first.`,
    )
  }
}

export async function retrying<T>(planAndCarryOut: () => Promise<T>): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await planAndCarryOut()
    } catch (error) {
      if (!(error instanceof Outdated) || tries === MAX_TRIES) throw error
    }
  }
}
