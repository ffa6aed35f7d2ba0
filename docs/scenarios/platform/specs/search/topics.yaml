kind: KafkaTopic
name: search.queries
labels: { team: search }
preset: topic
