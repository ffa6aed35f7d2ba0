//! The planner, by tables.
