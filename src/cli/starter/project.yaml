vars:
  partitions: 3

# `--env prod` picks variables and a state together.
environments:
  prod:
    state: prod.state.json
    vars:
      partitions: 12
