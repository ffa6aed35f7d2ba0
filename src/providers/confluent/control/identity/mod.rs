//! Who may sign in, and from where.

pub mod certificate_authority;
pub mod certificate_pool;
pub mod group_mapping;
pub mod ip_filter;
pub mod ip_group;
mod own_address;
mod own_pool;
pub mod pool;
pub mod provider;
