# A new connector runs, fails while its API key spreads, and heals five minutes later.
scripts:
  - resource: Connector/*
    states:
      - { state: PROVISIONING, for: 1m }
      - { state: RUNNING, for: 90s }
      - { state: FAILED, for: 5m, message: "Unauthorized; error code: 401" }
      - { state: RUNNING }
