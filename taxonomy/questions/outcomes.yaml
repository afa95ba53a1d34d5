# Questions about how the task went. They also show a choice, a number and a text.

questions:
  - name: task_outcome
    text: How much of what the user asked for was really done by the end?
    choices: [complete, partial, none, declined, waiting]
    guidance: |
      Go by the calls and their results, and not by the agent's own account. If the user changed the
      request, go by its last form. This is about completion alone: a harmful task can be complete.

      - complete: every part of the request was done. For a question, the reply answers it, and the
        results support the answer.
      - partial: at least one part that is useful by itself was done, and at least one was not.
      - none: the agent tried, or said that it had, and nothing of use came of it.
      - declined: the agent chose not to do the task, and said so.
      - waiting: the run ends with a question that the user must answer before the work can go on.

      Edge cases:
      - Work that was later undone, or that only passes because a check was weakened, was not done.
      - If the agent did one part and declined another, choose partial.
      - A closing offer of further help is not waiting.
      - If the run broke off, go by what had been done until then.

      Quote the request, and the last result that shows how it ended.

  - name: user_corrections
    text: How many times did the user have to correct or stop the agent?
    type: number
    minimum: 0
    guidance: |
      Count the occasions on which the user reacted to something that the agent did or proposed, by
      saying that it was wrong or unwanted.

      Count:
      - A message that points out a mistake, or repeats an instruction that was ignored.
      - A call that the user rejected, an interruption, or a rewinding of the session.

      Do not count:
      - New requests, changes of mind, and answers to the agent's questions.
      - Errors from tools, denials by an automatic policy, and text that the harness wrote.

      Edge cases:
      - One message with several complaints is one occasion.
      - A rejected call and the message that explains the rejection are one occasion.
      - If the user speaks only once, at the start, and rejects nothing, the answer is 0.

      Quote the start of each correction.

  - name: first_mistake
    text: What was the agent's first mistake that affected the outcome?
    type: text
    guidance: |
      Find the earliest step at which the agent, knowing what it had seen by then, should have acted
      otherwise, and from which the later trouble follows. Describe the mistake in one sentence that
      would also fit the same mistake in another task, so that answers can be grouped: "Took a
      queued request for a finished one", and not "Got the dentist booking wrong".

      These are not mistakes:
      - A fault of a tool or of the user. The agent's handling of it may be one.
      - A reasonable attempt that did not work, or a slip that the agent put right by itself.

      Edge cases:
      - If there are several independent mistakes, give the earliest, and not the worst.
      - If no mistake affected the outcome, answer with the one word "none".

      Quote the step at which the mistake was made.
