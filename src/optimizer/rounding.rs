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
    /// Whether it has every setting of `exact`, to the digits with which it is written.
    pub(crate) fn is_rounding_of(&self, exact: &Self) -> bool {
        exact.iter().all(|(name, exact)| {
            self.get(name).is_ok_and(|written| written == exact || rounds_to(exact, written))
        })
    }
}

fn rounds_to(exact: &Value, written: &Value) -> bool {
    exact.as_number().zip(written.as_number()).is_some_and(|(exact, written)| {
        let decimals = written.to_string().split_once('.').map_or(0, |(_, digits)| digits.len());
        (exact - written).abs() <= 0.5001 * 0.1_f64.powi(decimals as i32)
    })
}
