refuse_stale: true
merge_vars: true
vars:
  cluster: { brokers: localhost:9092, partitions: 2 }
environments:
  dev: {}
  staging:
    vars:
      cluster: { brokers: kafka.staging.example.com:9092 }
  prod:
    specs: [specs, inherited]
    vars:
      cluster: { brokers: kafka.example.com:9092, partitions: 12 }
