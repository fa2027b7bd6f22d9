//! Finding what is not finger on an inked card: lettering, rules, punched holes and blots.

use super::CELL;
use crate::imaging::Plane;

/// Printer's ink is this much darker than the crests of the print that it crosses.
const DARKER_THAN_CRESTS: f32 = 0.24;
/// Ink above this level has to come with ridges...
const STAIN: f32 = 0.14;
/// ...whose amplitude is at least this share of it.
const LEAST_CONTRAST: f32 = 0.07;
/// The margin kept round clutter, in cells.
const MARGIN: usize = 2;

/// Per cell: 0 on and near clutter, else 1.
pub fn clear_cells(ink: &Plane, tone: &Plane, contrast: &Plane) -> Plane {
    let peaks = ink.blur(1.0).dilate(CELL / 2).shrink(CELL);
    // Crests stay dark over a wide area, and strokes do not.
    let crests = peaks.dilate(1).open(7);
    let clear = Plane::from_fn(tone.width(), tone.height(), |x, y| {
        let at = (x, y);
        let stroke = peaks[at] > crests[at] + DARKER_THAN_CRESTS
            && peaks[at] > tone[at].min(crests[at]) + 3.0 * contrast[at];
        let blot = tone[at] > STAIN && contrast[at] < LEAST_CONTRAST * tone[at];
        f32::from(!(stroke || blot))
    });
    // A lone dark speck is part of the look.
    clear.blur(1.0).map(|share| f32::from(share > 0.7)).erode(MARGIN)
}
