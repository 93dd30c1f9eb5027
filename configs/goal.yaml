# `hdrgroup goal run`. See docs/goals.md.
defaults:
  - rounds: default
  - _self_

# The coding agent.
agent:
  name: "" # the backend, as in --agent
  model: "" # empty leaves the choice to the agent
  command: "" # what `command` or `acp` runs, or the path of another backend's program
  permission_mode: "" # empty leaves the agent's own settings in force
  effort: "" # how hard the model thinks, in the agent's terms; empty leaves that to it

# These suit a free-text goal. An objective's budgets.yaml overrides them.
budgets:
  turns: 12 # begun
  tokens: 100000 # less cached input
  minutes: 10 # of wall time, checks included
  files: 50 # changed, outside artifacts/
  egress_mb: 25 # sent by the whole machine
  cost_usd: null # no limit

patience: 8 # turns in a row with no measured improvement
check_minutes: 120 # the longest that one measurement or one --check may take
interfaces: [] # those whose egress counts; empty for all but the loopback
retry_seconds: 15 # the first wait for a model that is limited or out of reach; each next is doubled
longest_retry_seconds: 900 # up to this
on_end: "" # a shell command to call when the run ends, as in --on-end

# Tried in turn. Each may have a `model` (by default the one that the server has loaded, or else
# one that it lists) and a `key_variable`, the environment variable that holds its key.
judges:
  - url: http://127.0.0.1:8080/v1 # mlx-lm or llama.cpp
  - url: http://127.0.0.1:11434/v1 # Ollama
  - url: http://127.0.0.1:1234/v1 # LM Studio
judge_seconds: 180 # for each
judge_diff_characters: 8000 # of the diff, that a judge is shown

# What could fake a pass: files, folders and patterns. The goal, its budgets and its data sets
# (images, labels, errata and seals) are protected too, and so are the project's existing tests.
protected: null # null is the list below in a checkout of hdrgroup, and nothing in another project
editable: [] # tests, or settings that choose them, which the agent may change
forgiven_edits: 2 # times that protected files are put back; the next edit fails the run
protected_in_hdrgroup: # what `protected` stands for here
  # The gates, the draws, the default set and the suite
  - configs/dataset
  - configs/eval.yaml
  - configs/gates
  - configs/goal.yaml
  - configs/rounds
  - configs/splits
  - configs/suite.yaml
  - data/suite.txt
  # The evaluator with its judge, and what reads or draws the labels
  - src/hdrgroup/datasets
  - src/hdrgroup/evaluation
  # What decides that a stored result still holds
  - src/hdrgroup/fingerprints.py
  - src/hdrgroup/stage_cache
  # The harness, and the code between it and the evaluator
  - src/*customize*
  - src/hdrgroup/__*__.py
  - src/hdrgroup/agents
  - src/hdrgroup/cli/__init__.py
  - src/hdrgroup/cli/console.py
  - src/hdrgroup/cli/eval.py
  - src/hdrgroup/cli/goal
  - src/hdrgroup/cli/judge.py
  - src/hdrgroup/cli/objective
  - src/hdrgroup/cli/promote.py
  - src/hdrgroup/cli/run.py
  - src/hdrgroup/config.py
  - src/hdrgroup/files.py
  - src/hdrgroup/git.py
  - src/hdrgroup/goals
  - src/hdrgroup/objectives
  - src/hdrgroup/plain_config.py
  - src/hdrgroup/processes
  # What decides which tests run, and the tests of the evaluator and of the quality floor
  - Makefile
  - conftest.py
  - pyproject.toml
  - pytest.ini
  - tests/conftest.py
  - tests/evaluation
  - tests/grouping/test_pipeline.py
