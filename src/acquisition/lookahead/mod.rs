//! Acquisitions that average over the ways in which results may come out.

mod contenders;
mod envelope;
mod fantasies;
mod joint;
mod knowledge_gradient;
mod next_point;
mod noisy_improvement;

pub use knowledge_gradient::KnowledgeGradient;
pub use noisy_improvement::NoisyExpectedImprovement;

pub(crate) use contenders::Contenders;
