use ndarray::{Array2, ArrayView1};
use serde::{Deserialize, Serialize};

use crate::kernel::Correlated;
use crate::numeric::linalg::stack;
use crate::{Error, Result};

/// The settings of a [`Correlated`] kernel. It takes one of `hessian`, `covariance` and `archive`.
///
/// ```
/// let read: bayesopt::study::CorrelatedSettings =
///     serde_json::from_str(r#"{"hessian": [[2, 1], [1, 2]]}"#)?;
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct CorrelatedSettings {
    /// The rows for [`Correlated::from_hessian`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hessian: Option<Vec<Vec<f64>>>,
    /// The rows for [`Correlated::from_covariance`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub covariance: Option<Vec<Vec<f64>>>,
    /// The results for [`Correlated::from_archive`], one a row: each parameter, then the outcome.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub archive: Option<Vec<Vec<f64>>>,
    /// Whether the overall length is held at 1, as it always is for an archive.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub frozen: bool,
    /// The parameters that it sees, if not all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub on: Option<Vec<String>>,
}

impl CorrelatedSettings {
    pub(super) fn build(&self) -> Result<Correlated> {
        let kernel = match (&self.hessian, &self.covariance, &self.archive) {
            (Some(rows), None, None) => Correlated::from_hessian(matrix("hessian", rows)?.view()),
            (None, Some(rows), None) => {
                Correlated::from_covariance(matrix("covariance", rows)?.view())
            }
            (None, None, Some(rows)) => {
                let results = matrix("archive", rows)?;
                let values: ArrayView1<f64> = results.column(results.ncols() - 1);
                Correlated::from_archive(results.slice(ndarray::s![.., ..-1]), values)
            }
            _ => Err(Error::invalid(
                "a correlated kernel takes exactly one of `hessian`, `covariance` and `archive`",
            )),
        }?;
        Ok(if self.frozen { kernel.frozen() } else { kernel })
    }
}

fn matrix(field: &str, rows: &[Vec<f64>]) -> Result<Array2<f64>> {
    let width = rows.first().map_or(0, Vec::len);
    if width == 0 || rows.iter().any(|row| row.len() != width) {
        return Err(Error::invalid(format!("`{field}` needs rows of numbers, all of one length")));
    }
    Ok(stack(rows, width))
}
