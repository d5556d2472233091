/**
 * The headers for a request that answers only messages of the plugin's. Both hosts tell Copilot that the user sent
 * whatever has the user's role, and Copilot bills each of those as a premium request.
 */
export function agentInitiated(providerID: string): Record<string, string> {
  return providerID.includes("github-copilot") ? { "x-initiator": "agent" } : {}
}
