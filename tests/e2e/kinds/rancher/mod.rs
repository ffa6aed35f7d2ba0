//! Tests of rancher.
