export const context = {}
