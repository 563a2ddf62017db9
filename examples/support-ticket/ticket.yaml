description: A refund has to pass gather, confirm, act and verify, in that order.

nodes:
  start:
    kind: start
    inputs:
      ticket: { type: string }
    next: gather

  gather:
    kind: tool
    tool: get_ticket
    args: { ticket: "{{ start.ticket }}" }
    next: triage

  triage:
    kind: decision
    question: "A customer wrote: {{ gather.message }}"
    cases:
      - when: The customer wants money back.
        next: act
      - when: The customer is asking how to do something.
        next: pass_on

  act:
    kind: tool
    tool: refund
    # The amount comes from the order, never from the model.
    args: { ticket: "{{ start.ticket }}", amount: "{{ gather.paid }}" }
    confirm: "Refund ${{ gather.paid }} to {{ gather.customer }}?"
    next: verify

  verify:
    kind: tool
    tool: get_ticket
    args: { ticket: "{{ start.ticket }}" }
    next: settled

  settled:
    kind: decision
    cases:
      - if: verify.refunded == gather.paid
        next: reply
    else: mismatch

  reply:
    kind: subtask
    input: "Tell {{ gather.customer }} in one sentence that we have refunded ${{ gather.paid }}."
    stream: true
    next: done

  done: { kind: end, output: "{{ reply }}" }
  pass_on: { kind: end, output: "This is no refund request, so it is left for a person." }
  mismatch:
    kind: end
    fail: "The books show ${{ verify.refunded }} refunded, not ${{ gather.paid }}."
