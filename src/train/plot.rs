//! A run's figures as an SVG picture, with one panel for each.

use std::collections::BTreeMap;

use super::run::Figures;

/// The size of a panel's frame, in pixels.
const WIDTH: f64 = 640.0;
const HEIGHT: f64 = 120.0;
/// The room for labels left of a frame, and above and below it.
const LEFT: f64 = 70.0;
const GAP: f64 = 26.0;

/// The plot of these lines of figures, which are in the order of their steps.
pub fn plot(lines: &[Figures]) -> String {
    let mut curves: BTreeMap<&str, Vec<(u64, f64)>> = BTreeMap::new();
    for line in lines {
        for (name, &value) in &line.losses {
            curves.entry(name).or_default().push((line.step, value));
        }
    }
    let last_step = lines.last().map_or(0, |line| line.step);
    let pitch = HEIGHT + 2.0 * GAP;
    let placed = |(row, (name, points)): (usize, (&&str, &Vec<_>))| {
        let top = row as f64 * pitch + GAP;
        format!("<g transform=\"translate({LEFT} {top})\">\n{}</g>\n", panel(name, points, last_step))
    };
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}" font-family="sans-serif" font-size="12">
<rect width="100%" height="100%" fill="white"/>
{}</svg>
"#,
        LEFT + WIDTH + GAP,
        curves.len() as f64 * pitch,
        curves.iter().enumerate().map(placed).collect::<String>()
    )
}

fn panel(name: &str, points: &[(u64, f64)], last_step: u64) -> String {
    let values = || points.iter().map(|&(_, value)| value);
    let (low, high) = (values().fold(f64::INFINITY, f64::min), values().fold(f64::NEG_INFINITY, f64::max));
    let place = |&(step, value): &(u64, f64)| {
        let depth = if high > low { (high - value) / (high - low) } else { 0.5 };
        format!("{:.1},{:.1} ", WIDTH * step as f64 / last_step as f64, HEIGHT * depth)
    };
    let curve: String = points.iter().map(place).collect();
    format!(
        r#"<text y="-6" font-weight="bold">{name}</text>
<rect width="{WIDTH}" height="{HEIGHT}" fill="none" stroke="silver"/>
<polyline points="{curve}" fill="none" stroke="steelblue" stroke-width="1.5"/>
<text x="-6" y="10" text-anchor="end">{high:.3}</text>
<text x="-6" y="{HEIGHT}" text-anchor="end">{low:.3}</text>
<text y="{HEIGHT}" dy="14">0</text>
<text x="{WIDTH}" y="{HEIGHT}" dy="14" text-anchor="end">step {last_step}</text>
"#
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn curves_span_their_panels_and_a_flat_one_lies_in_the_middle() {
        let line = |step, loss| Figures {
            step,
            steps_per_second: 1.0,
            losses: [("falling".into(), loss), ("flat".into(), 2.0)].into(),
        };
        let svg = plot(&[line(50, 3.0), line(100, -1.0)]);
        let document = roxmltree::Document::parse(&svg).unwrap();
        let curves: Vec<_> = document.descendants().filter_map(|node| node.attribute("points")).collect();
        assert_eq!(curves, ["320.0,0.0 640.0,120.0 ", "320.0,60.0 640.0,60.0 "]);
    }
}
