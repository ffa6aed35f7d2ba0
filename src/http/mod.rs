//! HTTP for every provider: pacing, retries, authentication, and errors without secrets.

mod auth;
mod body;
mod client;
mod endpoint;
mod link;
mod pacer;
mod paging;
mod reply;
mod request;
pub mod rows;
mod token;
mod transport;
mod upload;

pub use auth::{Authenticator, FixedHeaders};
pub use body::{Body, BodyError};
pub use client::{Http, TIMED_OUT};
pub use endpoint::{ESCAPED, canonical_endpoint, check_endpoint, parse_endpoint};
pub use link::{Link, check_link};
pub use paging::PageCount;
pub use reply::Reply;
pub use request::Request;
pub use token::{RenewingBearer, Token, TokenSource, claims_of};
pub use transport::{client_builder, is_loopback};
pub use upload::Upload;
