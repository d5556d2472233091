import { SECONDS_IN } from "time-units"

export function seconds(duration) {
  return Number.parseInt(duration, 10) * SECONDS_IN.s
}
