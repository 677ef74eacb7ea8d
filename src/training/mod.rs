//! Trains the fingering networks from partly labelled pieces.
//!
//! A [`Trainer`] has a [`dataset`] for each kind of network. At each step of gradient
//! [`descent`], a dataset draws short excerpts of the pieces, varies them as performances vary
//! ([`augment`]), and backpropagates their loss. [`synthetic`] pieces add the everyday music that the
//! real ones lack. The trained weights are quantised to make a model.
//!
//! The same pieces and seed give the same model, bit for bit. Any change in the order of the random
//! draws gives another model.

mod augment;
mod backprop;
mod dataset;
mod dense;
mod descent;
mod finger_dataset;
mod finger_loss;
mod hand_dataset;
mod recurrent_dataset;
mod synthetic;
mod trainer;

pub use trainer::Trainer;
