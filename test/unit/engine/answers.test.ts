import { expect, test } from "bun:test"
import fc from "fast-check"
import { blockedReason, endsInPromise, hasPromise, jsonOf, PROMISE, verdictOf } from "../../../src/verify/answers.ts"

test.each([
  [`All green.\n${PROMISE}`, true],
  [`All green.\r\n  ${PROMISE}  \r\nBye`, true],
  [`I will write ${PROMISE} later`, false],
  [`> ${PROMISE}`, false],
  [`\`${PROMISE}\``, false],
  [`"${PROMISE}"`, false],
  [`\`\`\`\n${PROMISE}\n\`\`\``, false],
  [`\`\`\`\`md\n\`\`\`\n${PROMISE}\n\`\`\`\n\`\`\`\``, false],
  [`\`\`\`js\ncode\n\`\`\`\n${PROMISE}`, true],
  [`\`\`\`md\n\`\`\`js\n${PROMISE}\n\`\`\``, false],
  [`~~~\n~~~ text\n${PROMISE}\n~~~`, false],
  [`\`\`\`\n    \`\`\`\n${PROMISE}\n\`\`\``, false],
  [`- \`\`\`sh\n  npm test\n  \`\`\`\n${PROMISE}`, true],
  [`Like this:\n\n    ${PROMISE}`, false],
])("the completion tag in %p counts: %p", (answer, counts) => {
  expect(hasPromise(answer)).toBe(counts)
})

test.each([
  ["Looks right.\n\nAPPROVE\n", "APPROVE"],
  ["**Verdict: APPROVE**", "APPROVE"],
  ["I could APPROVE this, but no.\nBLOCK: it leaks", "BLOCK"],
  ["I cannot APPROVE", undefined],
  ["APPROVE or BLOCK", undefined],
  ["APPROVE\nOn second thought, wait.", undefined],
  ["```\nAPPROVE\n```", undefined],
  ["```md\n```js\nAPPROVE\n```", undefined],
])("the verdict of %p is %p", (review, verdict) => {
  expect(verdictOf(review)).toBe(verdict)
})

test.each([
  '~~~json\n{"n": 3}\n~~~',
  '````md\n```\n````\n```json\n{"n": 3}\n```',
  '1. The count:\r\n    ```json\r\n    {"n": 3}\r\n    ```',
  '```json\n{"n": 3}',
])("the JSON in %j is read", (answer) => {
  expect(jsonOf(answer)).toEqual({ n: 3 })
})

test("any JSON value is read back, bare or fenced among prose, and no text gains a marker", () => {
  fc.assert(
    fc.property(fc.json(), fc.string(), (json, prose) => {
      expect(jsonOf(json)).toEqual(JSON.parse(json))
      expect(jsonOf(`Note ${prose}\n\`\`\`json\n${json}\n\`\`\`\nDone.`)).toEqual(JSON.parse(json))
      expect(hasPromise(`x${prose}${PROMISE}`)).toBe(false)
    }),
    { seed: 7, numRuns: 300 },
  )
})

test.each([
  ["Tried.\n<blocked>no key</blocked>", "no key"],
  ["I stop. **<blocked>two\nlines</blocked>**\n", "two\nlines"],
  ["<blocked></blocked>", "it gave no reason"],
  ["I did not need `<blocked>x</blocked>`", undefined],
  ["<blocked>at first</blocked>\nBut then it worked.", undefined],
  ["```\n<blocked>x</blocked>\n```", undefined],
  ["> <blocked>x</blocked>", undefined],
])("%j gives up with %j", (answer, reason) => expect(blockedReason(answer)).toBe(reason))

test.each([
  [`All tests pass. ${PROMISE}`, true],
  [`Done.\n\n**${PROMISE}**\n`, true],
  [`It did not build. Now "npm test" passes! __${PROMISE}__.`, true],
  [`This is not finished. ${PROMISE}`, false],
  [`I can’t say it yet. **${PROMISE}**`, false],
  [`I will not write ${PROMISE}`, false],
  [`When it passes I will write: ${PROMISE}`, false],
  [`I should end with a tag, i.e. ${PROMISE}`, false],
  [`Is it time? ${PROMISE}`, false],
  [`You asked for "Done. ${PROMISE}"`, false],
  [`You asked for "Done. ${PROMISE}`, false],
  [`Done. \`${PROMISE}\``, false],
  [`Done. ~~${PROMISE}~~`, false],
  [`> Done. ${PROMISE}`, false],
  [`\`\`\`\nDone. ${PROMISE}\n\`\`\``, false],
  [`Done. ${PROMISE}\nBut one test fails.`, false],
])("%p ends in a promise: %p", (answer, counts) => expect(endsInPromise(answer)).toBe(counts))
