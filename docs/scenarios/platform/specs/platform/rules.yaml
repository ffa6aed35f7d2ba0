kind: Rule
name: own-prefix
spec:
  applies_to: [KafkaTopic]
  when: file.startsWith('specs/')
  check: name.startsWith(file.split('/')[1] + '.')
  message: a team declares only topics that begin with its folder's name and a dot
  waivable: false
---
kind: Rule
name: grants-by-the-owner
spec:
  applies_to: [KafkaAcl]
  when: file.startsWith('specs/')
  check: spec.rules.all(r, r.resource.lowerAscii() != 'topic' || r.name.startsWith(file.split('/')[1] + '.'))
  message: a grant on a team's topics belongs in that team's folder
  waivable: false
---
kind: Rule
name: overlays-by-the-owner
spec:
  check: >
    overlays.all(o, o.file.startsWith('specs/platform/') ||
      o.file.substring(0, o.file.lastIndexOf('/')) == file.substring(0, file.lastIndexOf('/')))
  message: only the platform's overlays reach beyond their own folder
  waivable: false
---
kind: Rule
name: topics-exist
spec:
  applies_to: [KafkaAcl]
  check: >
    spec.rules.all(r, r.resource.lowerAscii() != 'topic' || (has(r.pattern) && r.pattern.lowerAscii() == 'prefixed') ||
      resources.exists(t, t.kind == 'KafkaTopic' && t.name == r.name))
  message: it names a topic that the specs do not declare
---
kind: Rule
name: retention-is-stated
spec:
  applies_to: [KafkaTopic]
  check: "'config.retention.ms' in fields"
  message: say how long its records are kept
