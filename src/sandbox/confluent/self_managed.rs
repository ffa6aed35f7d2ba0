//! How a cluster of Apache Kafka differs from one of Confluent Cloud. Both are served by the same routes.

use super::kafka_rest::Cluster;
use super::topic_configs::{NO_LIMIT, Rule, Setting, at_least, setting};

/// Such a cluster takes any replication factor, and lets every setting be changed.
pub fn is(cluster: &Cluster) -> bool {
    !cluster.id.starts_with("lkc-")
}

const FLAG: Rule = Rule::OneOf(&["true", "false"]);
const POLICIES: Rule = Rule::OneOf(&["delete", "compact", "compact,delete", "delete,compact"]);
const CODECS: Rule = Rule::OneOf(&["uncompressed", "zstd", "lz4", "snappy", "gzip", "producer"]);
const CLOCKS: Rule = Rule::OneOf(&["CreateTime", "LogAppendTime"]);

const fn int_from(least: i64) -> Rule {
    Rule::Between(least, i32::MAX as i64)
}

/// Those of Kafka 4.1. A test holds them against a real broker.
pub const SETTINGS: &[Setting] = &[
    setting("cleanup.policy", "delete", "log.cleanup.policy", POLICIES),
    setting(
        "compression.gzip.level",
        "-1",
        "compression.gzip.level",
        Rule::OneOf(&["-1", "1", "2", "3", "4", "5", "6", "7", "8", "9"]),
    ),
    setting("compression.lz4.level", "9", "compression.lz4.level", Rule::Between(1, 17)),
    setting("compression.type", "producer", "compression.type", CODECS),
    setting("compression.zstd.level", "3", "compression.zstd.level", Rule::Between(-131_072, 22)),
    setting("delete.retention.ms", "86400000", "log.cleaner.delete.retention.ms", at_least(0)),
    setting("file.delete.delay.ms", "60000", "log.segment.delete.delay.ms", at_least(0)),
    setting("flush.messages", NO_LIMIT, "log.flush.interval.messages", at_least(1)),
    setting("flush.ms", NO_LIMIT, "", at_least(0)),
    setting("follower.replication.throttled.replicas", "", "", Rule::Any),
    setting("index.interval.bytes", "4096", "log.index.interval.bytes", int_from(0)),
    setting("leader.replication.throttled.replicas", "", "", Rule::Any),
    setting("local.retention.bytes", "-2", "log.local.retention.bytes", at_least(-2)),
    setting("local.retention.ms", "-2", "log.local.retention.ms", at_least(-2)),
    setting("max.compaction.lag.ms", NO_LIMIT, "log.cleaner.max.compaction.lag.ms", at_least(1)),
    setting("max.message.bytes", "1048588", "message.max.bytes", int_from(0)),
    setting("message.timestamp.after.max.ms", "3600000", "log.message.timestamp.after.max.ms", at_least(0)),
    setting("message.timestamp.before.max.ms", NO_LIMIT, "log.message.timestamp.before.max.ms", at_least(0)),
    setting("message.timestamp.type", "CreateTime", "log.message.timestamp.type", CLOCKS),
    setting("min.cleanable.dirty.ratio", "0.5", "log.cleaner.min.cleanable.ratio", Rule::Ratio),
    setting("min.compaction.lag.ms", "0", "log.cleaner.min.compaction.lag.ms", at_least(0)),
    setting("min.insync.replicas", "1", "min.insync.replicas", int_from(1)),
    setting("preallocate", "false", "log.preallocate", FLAG),
    setting("remote.log.copy.disable", "false", "", FLAG),
    setting("remote.log.delete.on.disable", "false", "", FLAG),
    setting("remote.storage.enable", "false", "", FLAG),
    setting("retention.bytes", "-1", "log.retention.bytes", at_least(i64::MIN)),
    setting("retention.ms", "604800000", "", at_least(-1)),
    setting("segment.bytes", "1073741824", "log.segment.bytes", int_from(1 << 20)),
    setting("segment.index.bytes", "10485760", "log.index.size.max.bytes", int_from(4)),
    setting("segment.jitter.ms", "0", "", at_least(0)),
    setting("segment.ms", "604800000", "", at_least(1)),
    setting("unclean.leader.election.enable", "false", "unclean.leader.election.enable", FLAG),
];
