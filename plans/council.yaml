version: 1
description: Put one question to several models, and weigh their answers
inputs:
  question:
    description: The question, with the context it needs
  models:
    description: provider/model entries, separated by commas
    list: true
agents:
  - id: answers
    agent: oracle
    each: ${models}
    model: ${item}
    atLeast: 1
    prompt: |
      ${question}

      Answer on your own, reading the project where that helps. Give your conclusion, your strongest reasons, and what
      would change your mind.

  - id: verdict
    agent: oracle
    needs: [answers]
    prompt: |
      Several models answered this question, each on its own: ${question}

      Weigh their arguments by evidence, not by votes, and check any disputed fact in the project. Give the best answer,
      then where they disagreed and what remains uncertain. Name any model that gave no result.
