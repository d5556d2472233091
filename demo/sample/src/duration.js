export function seconds(duration) {
  return Number.parseInt(duration, 10)
}
