# The import is over before the first poll, so `pending` is never seen.
scripts:
  - resource: RancherCluster/production
    states: [{ state: active }]
