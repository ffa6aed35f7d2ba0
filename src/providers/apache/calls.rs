//! The requests that this client sends, and the versions of each that it speaks.

use std::any::Any;

use bytes::Bytes;
use kafka_protocol::messages as m;
use kafka_protocol::messages::metadata_request::MetadataRequestTopic;
use kafka_protocol::protocol::{Decodable, Encodable, HeaderVersion, StrBytes, VersionRange};

use super::decode::decode;

/// The crate's own `Request` comes only with the broker's half of the protocol, which doubles its build.
pub trait Call: Encodable + HeaderVersion + Sync + Sized {
    type Response: Decodable + HeaderVersion + Send + 'static;

    const KEY: m::ApiKey;
    const SPOKEN: VersionRange;
    /// The first release of Kafka that this client can send it to.
    const SINCE: &str = "2.4";

    /// For how long the broker wants to hear nothing more.
    fn throttle_ms(_response: &Self::Response) -> i32 {
        0
    }

    /// The request as this version has it, if versions differ in more than added fields.
    fn in_version(&self, _version: i16) -> Option<Self> {
        None
    }
}

/// `Call`, with its types erased, so that the code which sends a request is compiled once for all of them.
pub trait AnyCall: Sync {
    fn api(&self) -> Api;

    /// Appends the header and the request.
    fn write(&self, header: &m::RequestHeader, frame: &mut Vec<u8>) -> Result<(), String>;

    /// `None` if the bytes are no reply to it.
    fn read_reply(&self, bytes: Bytes, version: i16) -> Option<AnyReply>;
}

/// The constants of a `Call`.
pub struct Api {
    pub key: m::ApiKey,
    pub spoken: VersionRange,
    pub since: &'static str,
}

pub struct AnyReply {
    pub throttle_ms: i32,
    response: Box<dyn Any + Send>,
}

impl AnyReply {
    /// `C` is the call that it answers.
    pub fn into_response<C: Call>(self) -> C::Response {
        *self.response.downcast().expect("a call decodes its own type of response")
    }
}

impl<C: Call> AnyCall for C {
    fn api(&self) -> Api {
        Api { key: C::KEY, spoken: C::SPOKEN, since: C::SINCE }
    }

    fn write(&self, header: &m::RequestHeader, frame: &mut Vec<u8>) -> Result<(), String> {
        let version = header.request_api_version;
        header
            .encode(frame, C::header_version(version))
            .and_then(|()| self.in_version(version).as_ref().unwrap_or(self).encode(frame, version))
            .map_err(|error| error.to_string())
    }

    fn read_reply(&self, mut bytes: Bytes, version: i16) -> Option<AnyReply> {
        decode::<m::ResponseHeader>(&mut bytes, C::Response::header_version(version))?;
        let response: C::Response = decode(&mut bytes, version)?;
        Some(AnyReply { throttle_ms: C::throttle_ms(&response), response: Box::new(response) })
    }
}

macro_rules! calls {
    ($($key:ident $request:ident $response:ident $min:literal..=$max:literal $($throttle:ident)? $(, $since:literal)?;)*) => {$(
        impl Call for m::$request {
            type Response = m::$response;

            const KEY: m::ApiKey = m::ApiKey::$key;
            const SPOKEN: VersionRange = VersionRange { min: $min, max: $max };
            $(const SINCE: &str = $since;)?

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
    CreatePartitions CreatePartitionsRequest CreatePartitionsResponse 0..=3 throttle_time_ms;
    DescribeConfigs DescribeConfigsRequest DescribeConfigsResponse 1..=4 throttle_time_ms;
    IncrementalAlterConfigs IncrementalAlterConfigsRequest IncrementalAlterConfigsResponse 0..=1 throttle_time_ms;
    ListPartitionReassignments ListPartitionReassignmentsRequest ListPartitionReassignmentsResponse 0..=0 throttle_time_ms;
    AlterPartitionReassignments AlterPartitionReassignmentsRequest AlterPartitionReassignmentsResponse 0..=0 throttle_time_ms;
    DescribeLogDirs DescribeLogDirsRequest DescribeLogDirsResponse 1..=4 throttle_time_ms;
    DescribeAcls DescribeAclsRequest DescribeAclsResponse 1..=3 throttle_time_ms;
    CreateAcls CreateAclsRequest CreateAclsResponse 1..=3 throttle_time_ms;
    DeleteAcls DeleteAclsRequest DeleteAclsResponse 1..=3 throttle_time_ms;
    DescribeClientQuotas DescribeClientQuotasRequest DescribeClientQuotasResponse 0..=1 throttle_time_ms, "2.6";
    AlterClientQuotas AlterClientQuotasRequest AlterClientQuotasResponse 0..=1 throttle_time_ms, "2.6";
    DescribeUserScramCredentials DescribeUserScramCredentialsRequest DescribeUserScramCredentialsResponse 0..=0 throttle_time_ms, "2.7 (with KRaft, 3.5)";
    AlterUserScramCredentials AlterUserScramCredentialsRequest AlterUserScramCredentialsResponse 0..=0 throttle_time_ms, "2.7 (with KRaft, 3.5)";
    DescribeCluster DescribeClusterRequest DescribeClusterResponse 0..=0 throttle_time_ms, "2.8";
    ListOffsets ListOffsetsRequest ListOffsetsResponse 1..=9 throttle_time_ms;
    ListGroups ListGroupsRequest ListGroupsResponse 0..=5 throttle_time_ms;
    DescribeGroups DescribeGroupsRequest DescribeGroupsResponse 0..=5 throttle_time_ms;
    ConsumerGroupDescribe ConsumerGroupDescribeRequest ConsumerGroupDescribeResponse 0..=1 throttle_time_ms;
    FindCoordinator FindCoordinatorRequest FindCoordinatorResponse 0..=3 throttle_time_ms;
    OffsetFetch OffsetFetchRequest OffsetFetchResponse 2..=7 throttle_time_ms;
    OffsetCommit OffsetCommitRequest OffsetCommitResponse 2..=8 throttle_time_ms;
    OffsetDelete OffsetDeleteRequest OffsetDeleteResponse 0..=0 throttle_time_ms;
}

impl Call for m::DeleteTopicsRequest {
    type Response = m::DeleteTopicsResponse;

    const KEY: m::ApiKey = m::ApiKey::DeleteTopics;
    const SPOKEN: VersionRange = VersionRange { min: 1, max: 6 };

    fn throttle_ms(response: &Self::Response) -> i32 {
        response.throttle_time_ms
    }

    /// Version 6 takes an id or a name, never both. Earlier ones take names, in another field.
    fn in_version(&self, version: i16) -> Option<Self> {
        let mut request = self.clone();
        if version < 6 {
            request.topic_names = request.topics.drain(..).filter_map(|topic| topic.name).collect();
        }
        request.topics.iter_mut().filter(|topic| !topic.topic_id.is_nil()).for_each(|topic| topic.name = None);
        Some(request)
    }
}

/// Asks about the brokers and these topics, and creates none of them.
pub fn metadata_of<'n>(topics: impl IntoIterator<Item = &'n str>) -> m::MetadataRequest {
    let topics = topics.into_iter().map(|name| MetadataRequestTopic::default().with_name(Some(text(name))));
    metadata_of_all().with_topics(Some(topics.collect()))
}

/// Asks about the brokers and every topic.
pub fn metadata_of_all() -> m::MetadataRequest {
    m::MetadataRequest::default().with_topics(None).with_allow_auto_topic_creation(false)
}

/// A string as the protocol's messages hold it.
pub fn text<T: From<StrBytes>>(value: &str) -> T {
    StrBytes::from_string(value.to_owned()).into()
}
