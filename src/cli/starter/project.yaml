# Blocks a change that would undo an apply whose commit this checkout lacks.
refuse_stale: true

vars:
  partitions: 3

# `--env prod` picks variables and a state together.
environments:
  prod:
    state: prod.state.json
    vars:
      partitions: 12
