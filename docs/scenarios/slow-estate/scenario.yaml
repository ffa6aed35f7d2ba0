# Every step is slow. From the repository's root:
#   reconcile apply -f specs/estate --sandbox --scenario docs/scenarios/slow-estate/scenario.yaml
speed: 400
latency: 300ms
lag: 10s
scripts:
  - resource: KafkaCluster/*
    states: [{ state: PROVISIONING, for: 3m }, { state: PROVISIONED }]
  - resource: SchemaRegistry/*
    states: [{ state: PROVISIONING, for: 4m }, { state: PROVISIONED }]
  - resource: RoleBinding/*
    states: [{ state: SPREADING, for: 7m }, { state: WORKING }]
  - resource: ApiKey/*
    states: [{ state: SYNCING, for: 1m }, { state: WORKING, for: 5s }, { state: SYNCING, for: 30s }, { state: WORKING }]
  - resource: Connector/*
    states: [{ state: PROVISIONING, for: 1m }, { state: RUNNING }]
