/** Splits at the first slash only: a model's own id may hold more. */
export function splitModel(model: string): { providerID: string; modelID: string } {
  const [providerID = "", ...rest] = model.split("/")
  return { providerID, modelID: rest.join("/") }
}
