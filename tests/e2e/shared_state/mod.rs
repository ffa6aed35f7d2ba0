//! Tests of shared_state.
