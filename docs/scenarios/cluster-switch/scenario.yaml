# Cluster A is down.
faults:
  - { host: pkc-a.*, effect: drop }
