//! Holds the emitted host code, compiled, to the planner and the verifier.

mod compiled;
mod plans;
mod problems;
mod ranges;
