//! Settings that come back with fewer digits than they were suggested with.

use super::Trial;
use crate::{Point, Space, Value};

/// A difference of more than this share of a range is another setting, however it is written.
const MOST: f64 = 0.005;

impl Trial {
    /// Whether its settings are those of `exact`, to the digits with which they are written.
    pub(super) fn is_rounding_of(&self, exact: &Self) -> bool {
        let is_near = self.x.iter().zip(&exact.x).all(|(a, b)| (a - b).abs() <= MOST);
        is_near && self.point.is_rounding_of(&exact.point)
    }

    /// Whether its settings are no longer ones that could be suggested, unlike those of `asked`.
    pub(super) fn has_strayed_from(&self, asked: &Self, space: &Space) -> bool {
        (asked.row.is_some() && self.row.is_none())
            || (space.contains(&asked.x) && !space.contains(&self.x))
    }
}

impl Point {
    /// Whether each setting that it has is that of `exact`, to the digits with which it is written.
    pub(crate) fn is_rounding_of(&self, exact: &Self) -> bool {
        let rounds_to = |exact: &Value, written: &Value| {
            let numbers = exact.as_number().zip(written.as_number());
            numbers
                .is_some_and(|(exact, written)| (exact - written).abs() <= rounding_error(written))
        };
        self.iter().all(|(name, written)| {
            exact.get(name).is_ok_and(|exact| written == exact || rounds_to(exact, written))
        })
    }
}

/// The most by which a number that was rounded to `written` can differ from it.
pub(crate) fn rounding_error(written: f64) -> f64 {
    let decimals = written.to_string().split_once('.').map_or(0, |(_, digits)| digits.len());
    0.5001 * 0.1_f64.powi(decimals as i32)
}
