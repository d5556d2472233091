/**
 * An error that fails the turn with exactly this message. The host retries any error whose words sound temporary,
 * such as "rate limit", so this poses as a provider's error that asks for no wait: the retries are over at once.
 * It has no status, because before 1.19 the host retries a 5xx for ever.
 */
export function refusal(message: string): Error {
  return Object.assign(new Error(message), {
    [Symbol.for("vercel.ai.error.AI_APICallError")]: true,
    isRetryable: false,
    responseHeaders: { "retry-after-ms": "0" },
  })
}
