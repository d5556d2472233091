export const evolve = {}
