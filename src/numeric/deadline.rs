use std::time::{Duration, Instant};

/// The moment at which fits and searches stop and return the best they have. The default is never.
#[derive(Clone, Copy, Debug, Default)]
pub struct Deadline(Option<Instant>);

impl Deadline {
    /// The moment `duration` from now.
    pub fn after(duration: Duration) -> Self {
        Self(Instant::now().checked_add(duration))
    }

    /// Whether the moment has come.
    pub fn has_passed(self) -> bool {
        self.0.is_some_and(|moment| Instant::now() >= moment)
    }

    /// The moment halfway to this one, which leaves time for a later stage.
    pub(crate) fn halfway(self) -> Self {
        let now = Instant::now();
        Self(self.0.map(|moment| now + moment.saturating_duration_since(now) / 2))
    }
}
