// How a case of each kind is called and timed.
import pLimit from "p-limit"
import { startCli } from "../../harness/cli.ts"
import { until } from "../../harness/until.ts"
import { features } from "../../src/features/all.ts"
import type { Meter } from "./meter.ts"
import type { Scene } from "./scene.ts"

/** A name is the kind and the interface, and after a comma which use of it. */
export type Case = { name: string; minRounds?: number; run(scene: Scene, meter: Meter): Promise<unknown> }

/** A function also prepares the scene, and that is not timed. */
type Input<T> = T | ((scene: Scene) => T | Promise<T>)

/** `binary` is the OpenCode on PATH. A command that `stays` is timed until it has said what is expected. */
export type CliCall = { args: string[]; env?: Record<string, string>; binary?: string; stays?: boolean }

export function timed<T>(
  name: string,
  input: Input<T>,
  expected: RegExp,
  call: (scene: Scene, input: T) => Promise<string>,
): Case {
  return {
    name,
    async run(scene, meter) {
      const given = input instanceof Function ? await input(scene) : input
      const said = await meter(name, () => call(scene, given))
      // A refusal is quick, and must not pass for the work.
      if (!expected.test(said)) throw new Error(`Expected ${expected}, but got: ${said.slice(0, 600)}`)
    },
  }
}

const interfaceOf = (name: string): string => name.split(", ")[0]

export const tool = (name: string, args: Input<object>, expected: RegExp): Case =>
  timed(`tool ${name}`, args, expected, (scene, given) => scene.tool(interfaceOf(name), given))

export const command = (name: string, text: Input<string>, expected: RegExp): Case =>
  timed(`command /${name}`, text, expected, (scene, given) => scene.command(interfaceOf(name), given))

export const cli = (name: string, call: Input<string[] | CliCall>, expected: RegExp): Case =>
  timed(`cli ${name}`, call, expected, async ({ sandbox }, given) => {
    const { args, env, binary, stays } = Array.isArray(given) ? ({ args: given } as CliCall) : given
    // A home of its own gives it a folder of its own for the link to that binary.
    const app = binary ? { ...sandbox, binary, home: sandbox.env.TMPDIR } : sandbox
    const started = startCli(app, [...interfaceOf(name).split(" "), ...args], { env })
    if (stays) {
      await until(() => started.process.exitCode !== null || expected.test(started.stdout() + started.stderr()))
      started.process.kill()
    }
    const { stdout, stderr } = await started.ended
    return stdout + stderr
  })

/** Times each hook by itself, over all the moments that this play brings. */
export function hooks(use: string, play: (scene: Scene) => Promise<unknown>): Case {
  return {
    name: `hooks, ${use}`,
    // Most take so little that one garbage collection would outweigh it.
    minRounds: 3,
    async run(scene, meter) {
      // A step's calls run side by side, and each would be charged for the others.
      const alone = pLimit(1)
      using restoring = new DisposableStack()
      for (const hook of features.flatMap((feature) => feature.hooks ?? [])) {
        for (const [moment, handler] of Object.entries(hook)) {
          if (typeof handler !== "function") continue
          hook[moment] = (...args: unknown[]) => alone(meter, `hook ${hook.name}, ${use}`, () => handler(...args))
          restoring.defer(() => void Object.assign(hook, { [moment]: handler }))
        }
      }
      await play(scene)
    },
  }
}
