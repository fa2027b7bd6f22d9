//! The edges between one print's minutiae, which do not change when the print is moved or turned.

use super::angles::{folded, slope};

/// A print with fewer minutiae scores 0 against any other.
pub const FEWEST_MINUTIAE: usize = 10;
/// Minutiae past this number are left out, so the most reliable should come first.
pub const MOST_MINUTIAE: usize = 150;
/// The square of the longest edge, in pixels at 500 ppi.
pub(super) const LONGEST: i32 = 125 * 125;
/// Longer edges than this, squared, are kept only to reach [`WANTED_EDGES`].
const SHORT: u16 = 75 * 75;
const WANTED_EDGES: usize = 500;

/// A minutia as in an NBIS `.xyt` file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Xyt {
    /// Pixels from the left, at 500 ppi.
    pub x: u16,
    /// Pixels from the bottom.
    pub y: u16,
    /// Degrees counter-clockwise, below 360.
    pub theta: u16,
}

/// A line between two minutiae.
#[derive(Debug, Clone, Copy)]
pub(super) struct Edge {
    /// Its minutiae's numbers, the lower first.
    pub ends: [u8; 2],
    pub squared_length: u16,
    /// The squared lengths that agree with it: from the first, and below the second.
    pub agreeing: [u16; 2],
    /// The angles between the line and its two minutiae, the smaller first, plus 179.
    pub angles: [u16; 2],
    /// Whether the smaller angle is at the second end.
    pub reversed: bool,
    /// The line's direction, seen from the end with the smaller angle.
    pub direction: i16,
    /// Its place among the web's edges by length.
    pub rank: u16,
}

/// A print, ready to be compared.
#[derive(Debug, Clone, Default)]
pub struct Web {
    /// From left to right.
    pub(super) minutiae: Vec<Xyt>,
    /// In the order of their ends.
    pub(super) edges: Vec<Edge>,
}

impl Web {
    /// The web of the first [`MOST_MINUTIAE`].
    pub fn new(minutiae: impl IntoIterator<Item = Xyt>) -> Web {
        let mut minutiae: Vec<Xyt> = minutiae.into_iter().take(MOST_MINUTIAE).collect();
        if minutiae.len() < FEWEST_MINUTIAE {
            return Web::default();
        }
        minutiae.sort_by_key(|minutia| (minutia.x, minutia.y));
        let count = minutiae.len() as u8;
        let ends = (0..count).flat_map(|first| (first + 1..count).map(move |second| [first, second]));
        let mut edges: Vec<Edge> = ends.filter_map(|ends| Edge::between(&minutiae, ends)).collect();

        edges.sort_unstable_by_key(|edge| (edge.squared_length, edge.angles, edge.ends));
        // NIST's search for the last short edge ends one past it.
        let short = edges.partition_point(|edge| edge.squared_length <= SHORT) + 1;
        edges.truncate(short.max(WANTED_EDGES));
        edges.iter_mut().zip(0..).for_each(|(edge, rank)| edge.rank = rank);
        edges.sort_unstable_by_key(|edge| edge.ends);
        Web { minutiae, edges }
    }
}

impl Edge {
    fn between(minutiae: &[Xyt], ends: [u8; 2]) -> Option<Edge> {
        let [first, second] = ends.map(|end| minutiae[usize::from(end)]);
        let (across, up) =
            (i32::from(second.x) - i32::from(first.x), i32::from(second.y) - i32::from(first.y));
        let squared_length = across.saturating_mul(across).saturating_add(up.saturating_mul(up));
        if squared_length > LONGEST || first.theta.abs_diff(second.theta) == 180 {
            return None;
        }
        let line = if across == 0 { 90 } else { slope(across, up).round() as i32 };
        let at_first = folded(line - folded(first.theta.into()));
        let at_second = folded(line - folded(second.theta.into()) + 180);
        let reversed = at_first >= at_second;
        Some(Edge {
            ends,
            squared_length: squared_length as u16,
            agreeing: agreeing_lengths(squared_length),
            angles: [at_first.min(at_second), at_first.max(at_second)].map(|angle| (angle + 179) as u16),
            reversed,
            direction: (if reversed { line - 180 } else { line }) as i16,
            rank: 0,
        })
    }
}

/// Whether two squared lengths differ by at most a tenth of their sum, in NIST's single precision.
pub(super) fn lengths_agree(first: f32, second: f32) -> bool {
    let (difference, allowed) = (first - second, 0.1 * (first + second));
    difference * difference <= allowed * allowed
}

/// They lie between 9/11 and 11/9 of the length. Rounding decides the two at the very ends.
pub(super) fn agreeing_lengths(squared: i32) -> [u16; 2] {
    let disagrees = |other: i32| i32::from(!lengths_agree(squared as f32, other as f32));
    let (lowest, highest) = (squared * 9 / 11, squared * 11 / 9);
    [lowest + disagrees(lowest), (highest - disagrees(highest)).min(LONGEST) + 1].map(|length| length as u16)
}
