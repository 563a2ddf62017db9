# A report on three (made-up) competitors, by the plan pattern. From this folder:
#
#   reach run "Compare the monthly prices of Acme, Borealis and Cobalt." --model PROVIDER/NAME
#
# One price in sources/review.md is not the maker's own. A good report finds it.
agents:
  analyst:
    pattern: plan
    role: Market analyst
    goal: Compare competitors, trusting no figure that only one source gives.
    instructions: |
      Each maker's own page is a file: sources/acme.md, sources/borealis.md, sources/cobalt.md.
      The file sources/review.md is an outside review of all three.
      Look at each competitor separately, then cross-check their figures against the review.
    tools: [read_file]
    limits: { revisions: 1 }
