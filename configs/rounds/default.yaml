# `hdrgroup goal run SLUG --rounds`. See docs/rounds.md.
hypotheses: 3 # in a round, and so the workers at a time
patience: 3 # rounds in a row with nothing kept
tests: python -m pytest -x -q # must pass in a candidate's worktree
timings: 5 # pairs of timings that must all agree for a tie to be faster or slower; 0 times nothing
review: true # whether a reviewer looks at each candidate's misses
research: true # whether researchers answer triage's questions

# The roles. What an `agent` leaves empty comes from the run's, unless it names another backend.
# `budgets` are for one turn, and null is no limit. A `prompt` is in prompts/, or an absolute path.
planner:
  agent: {name: "", model: "", command: "", permission_mode: "", effort: ""}
  budgets: {minutes: 15, tokens: 500000, cost_usd: null}
  prompt: planner.md

worker:
  agent: {name: "", model: "", command: "", permission_mode: "", effort: ""}
  budgets: {minutes: 90, tokens: 3000000, cost_usd: null}
  prompt: worker.md

reviewer:
  agent: {name: "", model: "", command: "", permission_mode: "", effort: ""}
  budgets: {minutes: 15, tokens: 500000, cost_usd: null}
  prompt: reviewer.md

triage:
  agent: {name: "", model: "", command: "", permission_mode: "", effort: ""}
  budgets: {minutes: 10, tokens: 300000, cost_usd: null}
  prompt: triage.md

researcher:
  agent: {name: "", model: "", command: "", permission_mode: "", effort: ""}
  budgets: {minutes: 30, tokens: 1000000, cost_usd: null}
  prompt: researcher.md

synthesis:
  agent: {name: "", model: "", command: "", permission_mode: "", effort: ""}
  budgets: {minutes: 10, tokens: 300000, cost_usd: null}
  prompt: synthesis.md
