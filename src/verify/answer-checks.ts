import { headOf } from "../base/clip.ts"
import { messageOf } from "../base/errors.ts"
import type { CheckResult } from "../run/events.ts"
import { endsInPromise, hasPromise, jsonOf, PROMISE } from "./answers.ts"
import { MAX_CHECK_OUTPUT } from "./command.ts"

export function checkPromise(answer: string, hasCommand: boolean): CheckResult {
  const isMade = hasPromise(answer) || (hasCommand && endsInPromise(answer))
  return resultOf("promise", isMade ? [] : [`The answer has no line that is ${PROMISE}`])
}

export async function checkSchema(answer: string, schema: Record<string, unknown>): Promise<CheckResult> {
  const { Validator } = await import("@cfworker/json-schema")
  let value: unknown
  try {
    value = jsonOf(answer)
  } catch (error) {
    return resultOf("schema", [`The answer is not JSON: ${messageOf(error)}`])
  }
  const { errors } = new Validator(structuredClone(schema), "2020-12", false).validate(value)
  return resultOf(
    "schema",
    errors.map((error) => `${error.instanceLocation}: ${error.error}`),
  )
}

function resultOf(name: string, faults: string[]): CheckResult {
  return { name, passed: faults.length === 0, output: headOf(faults.join("\n"), MAX_CHECK_OUTPUT) }
}
