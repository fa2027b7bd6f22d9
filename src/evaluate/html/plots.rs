//! The report's charts.

use super::chart::{Axis, Chart, Series, values};
use crate::evaluate::report::{
    Distribution, Identification, Lookalikes, Measure, Spread, Verification, Yardstick,
};
use crate::evaluate::statistics::{Rate, binned, round_step};

const TALL: f64 = 320.0;
const SHORT: f64 = 230.0;
/// The most bars in a histogram. Mated pairs are few, and fill fewer.
const TAIL_BARS: f64 = 100.0;
const MATED_BARS: f64 = 30.0;

/// A name for the legend, a colour, and the figures.
pub type Named<'a, T> = (String, &'static str, &'a T);

/// Histograms of strangers' scores, on a logarithmic scale that shows their tails.
pub fn tails(title: &str, kinds: &[Named<Distribution>], alarm: Option<f64>) -> Chart {
    let series = score_bars(kinds, alarm, TAIL_BARS);
    // Half the smallest bar, so that a lone pair stands clear of the axis.
    let y =
        Axis::percent_log("share", values(&series, |point| point.1).flat_map(|share| [share / 2.0, share]));
    let x = Axis::linear("score", "", values(&series, |point| point.0).chain(alarm));
    Chart { title: title.into(), height: TALL, x, y, series, mark: alarm.map(|alarm| (alarm, "same finger")) }
}

/// Histograms of mated scores.
pub fn mated(kinds: &[Named<Distribution>]) -> Chart {
    let series = score_bars(kinds, None, MATED_BARS);
    let x = Axis::linear("score", "", values(&series, |point| point.0));
    let y = Axis::linear("share", "%", values(&series, |point| point.1));
    Chart { title: "Scores of mated pairs".into(), height: TALL, x, y, series, mark: None }
}

/// Bars of one width, of which at most `most` span the scores and the mark.
fn score_bars(kinds: &[Named<Distribution>], mark: Option<f64>, most: f64) -> Vec<Series> {
    let scores =
        || kinds.iter().flat_map(|(.., kind)| kind.histogram.iter().map(|&(score, _)| score)).chain(mark);
    let span = scores().fold(f64::MIN, f64::max) - scores().fold(f64::MAX, f64::min);
    let least = if scores().all(|score| score.fract() == 0.0) || span == 0.0 { 1.0 } else { 0.0 };
    let width = round_step((span / most).max(least));
    let bars = |(name, colour, kind): &Named<Distribution>| {
        Series::bars(name, colour, &binned(kind.histogram.iter().copied(), width), width)
    };
    kinds.iter().map(bars).collect()
}

/// The paper's plot. Pairs that behave as real strangers do lie on the diagonal.
pub fn observed_against_expected(figures: &Lookalikes, name: &str, colour: &'static str) -> Option<Chart> {
    let real = if figures.yardstick? == Yardstick::Real { "real strangers" } else { "strangers in MINEX" };
    let banded = |x: f64, rate: &Rate| [x, rate.percent, rate.low, rate.high];
    let points = &figures.observed_against_expected;
    let expected: Vec<_> =
        points.iter().map(|point| banded(point.expected.percent, &point.expected)).collect();
    let seen = points.iter().filter(|point| point.observed.count > 0);
    let observed: Vec<_> = seen.map(|point| banded(point.expected.percent, &point.observed)).collect();
    let series = vec![Series::banded(real, "real", &expected), Series::banded(name, colour, &observed)];
    let x = Axis::percent_log("expected false accept rate", values(&series, |point| point.1));
    let title = "Observed against expected false accepts".into();
    Some(Chart { title, height: TALL, x, y: x.named("observed"), series, mark: None })
}

/// Detection error trade-off curves.
pub fn det(title: &str, curves: &[Named<Verification>]) -> Chart {
    let line = |(name, colour, figures): &Named<Verification>| {
        let points = figures.det.iter().filter(|point| point.far_percent > 0.0);
        Series::line(name, colour, points.map(|point| (point.far_percent, point.frr_percent)))
    };
    let series: Vec<_> = curves.iter().map(line).collect();
    let x = Axis::percent_log("false accept rate", values(&series, |point| point.0));
    let y = Axis::percent_log("false reject rate", values(&series, |point| point.1).chain([1.0, 100.0]));
    Chart { title: title.into(), height: TALL, x, y, series, mark: None }
}

/// Cumulative match curves.
pub fn cmc(curves: &[Named<Identification>]) -> Chart {
    let line = |(name, colour, figures): &Named<Identification>| {
        let ranks =
            (1..).zip(&figures.cmc).map(|(rank, rate)| [f64::from(rank), rate.percent, rate.low, rate.high]);
        Series::banded(name, colour, &Vec::from_iter(ranks))
    };
    let series: Vec<_> = curves.iter().map(line).collect();
    let x = Axis::linear("rank", "", values(&series, |point| point.0).chain([0.0, 5.0]));
    let y = Axis::linear(
        "found",
        "%",
        series.iter().flat_map(|series| &series.shade).map(|point| point.1).chain([100.0]),
    );
    Chart { title: "CMC curve (cumulative match)".into(), height: TALL, x, y, series, mark: None }
}

/// Histograms of one measure.
pub fn spreads(title: String, measure: Measure, sets: &[Named<Spread>]) -> Chart {
    let (_, unit, width) = measure.describe();
    let bars = |(name, colour, spread): &Named<Spread>| Series::bars(name, colour, &spread.histogram, width);
    let series: Vec<_> = sets.iter().map(bars).collect();
    let x = Axis::linear(unit, "", values(&series, |point| point.0));
    let y = Axis::linear("images", "%", values(&series, |point| point.1));
    Chart { title, height: SHORT, x, y, series, mark: None }
}
