version: 1
description: Review a diff from several angles, then try to disprove each finding
inputs:
  base:
    description: The branch that the work is for, such as main. What it has gained since is left out
    default: HEAD
    mergeBase: true
  failOnBlocking:
    description: Fail when a confirmed finding is blocking
    default: false
agents:
  - id: angles
    agent: momus
    each:
      - "correctness: wrong results, missed edge cases, races and broken callers"
      - "security: untrusted input, secrets, permissions and injection"
      - "tests: changed behaviour that no test shows, and tests that were weakened"
      - "design: needless complexity, duplication, and work on a hot path"
    prompt: |
      Review the changes that `git diff ${base}` shows, and the new files that `git status` lists.
      Look only at ${item}. Read the code around each change before you judge it.
      Report each fault with its file, its line and a case that shows it. Finding none is a good answer.

  - id: findings
    agent: oracle
    needs: [angles]
    prompt: |
      Merge these reviews into one list of findings, worst first. Join duplicates, drop matters of taste, and add
      nothing of your own.
    schema:
      type: array
      maxItems: 30
      items:
        type: object
        required: [place, claim]
        properties:
          place: { type: string, description: "file:line" }
          claim: { type: string, description: The fault and the case that shows it }

  - id: verify
    agent: oracle
    each: findings
    description: Verify ${item.place}
    prompt: |
      A reviewer claims this about ${item.place}: ${item.claim}
      Try to prove it wrong: read that code, its callers and its tests.
      Start your answer with CONFIRMED or REFUTED, restate the claim, and give the evidence.

  - id: report
    agent: oracle
    needs: [verify]
    mustApprove: ${failOnBlocking}
    prompt: |
      Write the review for the change's author. List only the confirmed findings, worst first, each with its place,
      its evidence and the smallest fix. Mark as blocking those that give wrong results, lose data, open a security hole
      or weaken a test. Then say how many findings were refuted.
