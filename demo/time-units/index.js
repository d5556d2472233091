export const SECONDS_IN = { h: 3600, m: 60, s: 1 }
