# The primary is lost: it answers nobody, the standby's link included.
faults:
  - { path: '*/lkc-primary/*', effect: drop }
scripts:
  - resource: ClusterLink/recovery
    on: now
    states: [{ state: UNAVAILABLE, message: Unable to connect to the source cluster }]
