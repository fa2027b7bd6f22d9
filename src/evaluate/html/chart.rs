//! Charts as inline SVG, coloured by the page's style sheet.

use maud::{Markup, html};

use crate::evaluate::statistics::{round_step, significant};

/// The size of the picture, and the frame of the plot inside it.
const WIDTH: f64 = 460.0;
const LEFT: f64 = 62.0;
const RIGHT: f64 = WIDTH - 16.0;
const TOP: f64 = 10.0;
const BELOW: f64 = 42.0;
const MOST_TICKS: f64 = 6.0;

/// One axis, whose ends are ticks.
#[derive(Clone, Copy)]
pub struct Axis {
    label: &'static str,
    /// For a logarithmic axis, these three are powers of ten.
    low: f64,
    high: f64,
    step: f64,
    logarithmic: bool,
    unit: &'static str,
}

impl Axis {
    /// An axis that spans the values.
    pub fn linear(label: &'static str, unit: &'static str, values: impl Iterator<Item = f64>) -> Axis {
        let (low, high) = ends(values);
        let step = if high > low { round_step((high - low) / MOST_TICKS) } else { 1.0 };
        let low = (low / step + 1e-9).floor() * step;
        Axis {
            label,
            low,
            high: ((high / step - 1e-9).ceil() * step).max(low + step),
            step,
            logarithmic: false,
            unit,
        }
    }

    /// A logarithmic axis that spans the percentages above 0.
    pub fn percent_log(label: &'static str, values: impl Iterator<Item = f64>) -> Axis {
        let (low, high) = ends(values.filter(|&value| value > 0.0).map(f64::log10));
        let (low, high) = (low.floor().min(high.ceil() - 1.0), high.ceil());
        Axis { label, low, high, step: 1.0, logarithmic: true, unit: "%" }
    }

    /// The same axis under another name.
    pub fn named(self, label: &'static str) -> Axis {
        Axis { label, ..self }
    }

    /// From 0 at one end to 1 at the other. What lies outside is drawn on the frame.
    fn place(&self, value: f64) -> f64 {
        let value = if self.logarithmic { value.log10() } else { value };
        ((value - self.low) / (self.high - self.low)).clamp(0.0, 1.0)
    }

    /// At most about `most`, from the high end down.
    fn ticks(&self, most: usize) -> impl Iterator<Item = (f64, String)> {
        let steps = ((self.high - self.low) / self.step).round() as usize;
        (0..=steps).rev().step_by(steps.div_ceil(most).max(1)).map(|tick| {
            let at = ((self.low / self.step).round() + tick as f64) * self.step;
            let value = significant(if self.logarithmic { 10_f64.powf(at) } else { at }, 9);
            (value, format!("{value}{}", self.unit))
        })
    }
}

fn ends(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((0.0, 1.0))
}

/// One thing that is drawn.
pub struct Series {
    /// Its name in the legend.
    pub name: String,
    /// The class that gives its colour.
    pub colour: &'static str,
    pub line: Vec<(f64, f64)>,
    /// The outline of a shaded area: a histogram's bars, or a confidence band.
    pub shade: Vec<(f64, f64)>,
}

impl Series {
    pub fn line(
        name: impl ToString,
        colour: &'static str,
        points: impl Iterator<Item = (f64, f64)>,
    ) -> Series {
        Series { name: name.to_string(), colour, line: points.collect(), shade: vec![] }
    }

    /// A line through `(x, y)`, in a band from `low` to `high`.
    pub fn banded(name: impl ToString, colour: &'static str, points: &[[f64; 4]]) -> Series {
        let (lower, upper) =
            (points.iter().map(|&[x, _, low, _]| (x, low)), points.iter().map(|&[x, .., high]| (x, high)));
        Series {
            shade: lower.chain(upper.rev()).collect(),
            ..Series::line(name, colour, points.iter().map(|&[x, y, ..]| (x, y)))
        }
    }

    /// Bars of that width from each bin's lower end, as percentages of all the counts.
    pub fn bars(name: impl ToString, colour: &'static str, bins: &[(f64, u64)], width: f64) -> Series {
        let total: u64 = bins.iter().map(|&(_, count)| count).sum();
        let bar = |&(from, count): &(f64, u64)| {
            [from, from + width].map(|x| (x, 100.0 * count as f64 / total as f64))
        };
        let runs = bins.chunk_by(|a, b| b.0 - a.0 < 1.5 * width).flat_map(|run| {
            let (start, end) = ((run[0].0, 0.0), (run[run.len() - 1].0 + width, 0.0));
            [start].into_iter().chain(run.iter().flat_map(bar)).chain([end])
        });
        let outline = Series::line(name, colour, runs);
        Series { shade: outline.line.clone(), ..outline }
    }
}

/// The x or the y values of some series' lines.
pub fn values(series: &[Series], pick: fn(&(f64, f64)) -> f64) -> impl Iterator<Item = f64> {
    series.iter().flat_map(move |series| series.line.iter().map(pick))
}

/// A titled plot with its legend.
pub struct Chart {
    pub title: String,
    pub height: f64,
    pub x: Axis,
    pub y: Axis,
    pub series: Vec<Series>,
    /// A labelled upright line.
    pub mark: Option<(f64, &'static str)>,
}

impl maud::Render for Chart {
    fn render(&self) -> Markup {
        let bottom = self.height - BELOW;
        let across = |x| significant(LEFT + (RIGHT - LEFT) * self.x.place(x), 4);
        let down = |y| significant(bottom - (bottom - TOP) * self.y.place(y), 4);
        let points = |points: &[(f64, f64)]| -> String {
            points.iter().map(|&(x, y)| format!("{},{} ", across(x), down(y))).collect()
        };
        html! {
            figure {
                figcaption { (self.title) }
                svg viewBox={ "0 0 " (WIDTH) " " (self.height) } role="img" aria-label=(self.title) {
                    @for (value, label) in self.x.ticks(7) {
                        line.grid x1=(across(value)) x2=(across(value)) y1=(TOP) y2=(bottom) {}
                        text x=(across(value)) y=(bottom + 16.0) text-anchor="middle" { (label) }
                    }
                    @for (value, label) in self.y.ticks(8) {
                        line.grid x1=(LEFT) x2=(RIGHT) y1=(down(value)) y2=(down(value)) {}
                        text x=(LEFT - 6.0) y=(down(value)) dy="4" text-anchor="end" { (label) }
                    }
                    text.axis x=((LEFT + RIGHT) / 2.0) y=(self.height - 6.0) text-anchor="middle" { (self.x.label) }
                    text.axis transform="rotate(-90)" x=(-(TOP + bottom) / 2.0) y="9" text-anchor="middle" { (self.y.label) }
                    @for series in &self.series {
                        g class=(series.colour) { polygon points=(points(&series.shade)) {} polyline points=(points(&series.line)) {} }
                    }
                    line.base x1=(LEFT) x2=(RIGHT) y1=(bottom) y2=(bottom) {}
                    @if let Some((value, label)) = self.mark {
                        line.mark x1=(across(value)) x2=(across(value)) y1=(TOP) y2=(bottom) {}
                        @let to_the_right = self.x.place(value) < 0.5;
                        text.mark x=(across(value)) y=(TOP + 13.0) dx=(if to_the_right { 5 } else { -5 })
                            text-anchor=(if to_the_right { "start" } else { "end" }) { (label) }
                    }
                }
                ul.legend { @for series in &self.series { li class=(series.colour) { (series.name) } } }
            }
        }
    }
}
