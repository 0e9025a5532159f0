//! The scores as a picture: a line for each median, in a band between the quartiles.

use anyhow::Result;
use plotters::prelude::*;

use super::score::Scores;

/// Positive scores that span more than this factor get a logarithmic axis.
const WIDE: f64 = 100.0;

pub fn svg(scores: &Scores) -> Result<String> {
    let curves = || scores.rows.iter().flat_map(|(_, curves)| curves);
    let trials = curves().map(Vec::len).max().unwrap_or(0).max(2);
    let steps = |curves: &[_], quartile: usize| -> Vec<(usize, f64)> {
        let score = |count| Some((count, scores.quartiles(curves, count)[quartile]?));
        (1..=trials).filter_map(score).collect()
    };
    let lines = Vec::from_iter(scores.rows.iter().map(|(_, it)| [0, 1, 2].map(|at| steps(it, at))));
    let values = || lines.iter().flatten().flatten().map(|point| point.1).chain(scores.target);
    let [low, high] = [f64::min, f64::max].map(|pick| values().reduce(pick).unwrap_or(0.0));
    let is_log = low > 0.0 && high > WIDE * low;
    // The axis itself is kept near 1, where any finite scores can be drawn.
    let unit = low.abs().max(high.abs()).max(f64::MIN_POSITIVE).log10().floor();
    let height = |score: f64| if is_log { score.log10() } else { score / 10_f64.powf(unit) };
    let tick = |height: &f64| {
        let score = if is_log { 10_f64.powf(*height) } else { height * 10_f64.powf(unit) };
        let rounded = if is_log { format!("{score:.1e}") } else { format!("{score:.9e}") };
        format!("{:?}", rounded.parse().unwrap_or(score))
    };
    let margin = ((height(high) - height(low)) / 20.0).max(1e-6);
    let placed = |&(count, score): &(usize, f64)| (count, height(score));

    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, (900, 540)).into_drawing_area();
        area.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&area)
            .margin(20)
            .x_label_area_size(45)
            .y_label_area_size(80)
            .build_cartesian_2d(1..trials, height(low) - margin..height(high) + margin)?;
        (chart.configure_mesh().light_line_style(TRANSPARENT).label_style(("sans-serif", 16)))
            .x_desc("trials")
            .y_desc(format!("{} (median and quartiles)", scores.label))
            .y_label_formatter(&tick)
            .draw()?;
        if let Some(target) = scores.target {
            let ends = [(1, target), (trials, target)].map(|end| placed(&end));
            chart.draw_series(DashedLineSeries::new(ends, 6, 6, BLACK.into()))?;
        }
        for (index, ((name, _), [poor, median, good])) in scores.rows.iter().zip(&lines).enumerate()
        {
            let colour = Palette99::pick(index).to_rgba();
            // The poor quartile is the last to have a score.
            let band = poor.iter().chain(good.iter().rev().take(poor.len())).map(placed);
            chart.draw_series([Polygon::new(Vec::from_iter(band), colour.mix(0.15))])?;
            let pen = colour.stroke_width(2);
            (chart.draw_series(LineSeries::new(median.iter().map(placed), pen))?.label(name))
                .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], pen));
        }
        (chart.configure_series_labels().position(SeriesLabelPosition::MiddleRight))
            .label_font(("sans-serif", 16))
            .background_style(WHITE.mix(0.8))
            .draw()?;
        area.present()?;
    }
    Ok(svg)
}
