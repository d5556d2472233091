version: 1
description: Test a change, and review it with findings that a test has to prove
inputs:
  base:
    description: The branch that the work is for, such as main. What it has gained since is left out
    default: HEAD
  request:
    description: What the change is meant to do
    default: ""
  failOnBlocking:
    description: Fail on a regression or a standing finding
    default: false
verify:
  base: ${base}
  request: ${request}
  mustApprove: ${failOnBlocking}
