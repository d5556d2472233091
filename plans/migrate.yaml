version: 1
description: Make the same change in many files, each in its own workspace and with its own check
inputs:
  files:
    description: A glob, such as src/**/*.js
  change:
    description: What to do to each file
  check:
    description: A shell command that proves one file is right, with that file as "$1"
agents:
  - id: migrate
    agent: hephaestus
    each: ${files}
    description: Migrate ${item}
    files: ["${item}"]
    check: sh -c ${check} check ${item}
    prompt: |
      Make this change in ${item}: ${change}
      Other agents are doing the same to the other files, so edit no other file. Keep the behaviour the same unless the
      change says otherwise. If the file needs no change, say so.
