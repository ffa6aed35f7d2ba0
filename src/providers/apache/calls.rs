//! The requests that this client sends, and the versions of each that it speaks.

use kafka_protocol::messages as m;
use kafka_protocol::protocol::{Decodable, Encodable, HeaderVersion, StrBytes, VersionRange};

/// The crate's own `Request` comes only with the broker's half of the protocol, which doubles its build.
pub trait Call: Encodable + HeaderVersion + Sync {
    type Response: Decodable + HeaderVersion;

    const KEY: m::ApiKey;
    const SPOKEN: VersionRange;

    /// For how long the broker wants to hear nothing more.
    fn throttle_ms(_response: &Self::Response) -> i32 {
        0
    }
}

macro_rules! calls {
    ($($key:ident $request:ident $response:ident $min:literal..=$max:literal $($throttle:ident)?;)*) => {$(
        impl Call for m::$request {
            type Response = m::$response;

            const KEY: m::ApiKey = m::ApiKey::$key;
            const SPOKEN: VersionRange = VersionRange { min: $min, max: $max };

            $(fn throttle_ms(response: &Self::Response) -> i32 {
                response.$throttle
            })?
        }
    )*};
}

calls! {
    // Every broker answers version 0, which is all that negotiation needs.
    ApiVersions ApiVersionsRequest ApiVersionsResponse 0..=0;
    SaslHandshake SaslHandshakeRequest SaslHandshakeResponse 1..=1;
    SaslAuthenticate SaslAuthenticateRequest SaslAuthenticateResponse 0..=2;
    // Before version 4, asking about a topic could create it.
    Metadata MetadataRequest MetadataResponse 4..=12 throttle_time_ms;
    // Version 4 is the first in which the replication factor may be left to the cluster.
    CreateTopics CreateTopicsRequest CreateTopicsResponse 4..=7 throttle_time_ms;
    // Version 6 names topics in another field, and adds only deletion by id.
    DeleteTopics DeleteTopicsRequest DeleteTopicsResponse 1..=5 throttle_time_ms;
    CreatePartitions CreatePartitionsRequest CreatePartitionsResponse 0..=3 throttle_time_ms;
    DescribeConfigs DescribeConfigsRequest DescribeConfigsResponse 1..=4 throttle_time_ms;
    IncrementalAlterConfigs IncrementalAlterConfigsRequest IncrementalAlterConfigsResponse 0..=1 throttle_time_ms;
    DescribeAcls DescribeAclsRequest DescribeAclsResponse 1..=3 throttle_time_ms;
    CreateAcls CreateAclsRequest CreateAclsResponse 1..=3 throttle_time_ms;
    DeleteAcls DeleteAclsRequest DeleteAclsResponse 1..=3 throttle_time_ms;
    ListOffsets ListOffsetsRequest ListOffsetsResponse 1..=9 throttle_time_ms;
    ListGroups ListGroupsRequest ListGroupsResponse 0..=5 throttle_time_ms;
    DescribeGroups DescribeGroupsRequest DescribeGroupsResponse 0..=5 throttle_time_ms;
    ConsumerGroupDescribe ConsumerGroupDescribeRequest ConsumerGroupDescribeResponse 0..=1 throttle_time_ms;
}

/// A string as the protocol's messages hold it.
pub fn text<T: From<StrBytes>>(value: &str) -> T {
    StrBytes::from_string(value.to_owned()).into()
}
