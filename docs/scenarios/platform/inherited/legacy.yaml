# `reconcile adopt --discover --env prod --out inherited` writes what else production holds into this folder.
kind: Overlay
name: inherited
spec:
  select: [file=inherited]
  defaults:
    waive: { retention-is-stated: it is older than the rule, topics-exist: it is older than the rule }
---
kind: KafkaTopic
name: legacy_events
spec: { partitions: 1 }
