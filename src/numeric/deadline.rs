use std::time::Duration;

// The standard one, except on the web, where that panics.
use web_time::Instant;

/// The moment at which fits and searches stop and return the best they have. The default is never.
///
/// ```
/// use bayesopt::Deadline;
///
/// assert!(Deadline::after(std::time::Duration::ZERO).has_passed());
/// assert!(!Deadline::default().has_passed());
/// ```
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

    /// The time that is left, if there is a limit.
    pub(crate) fn left(self) -> Option<Duration> {
        self.0.map(|moment| moment.saturating_duration_since(Instant::now()))
    }

    /// The end of the first of `parts` equal shares of the time that is left.
    pub(crate) fn share(self, parts: usize) -> Self {
        self.left().map_or(self, |left| Self::after(left.div_f64(parts.max(1) as f64)))
    }
}
