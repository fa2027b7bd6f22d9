//! Bending a stiff outline to a scene's edges.
//!
//! Each station may move in or out. Dynamic programming finds the moves that gain the most edge for the
//! least bending, so the outline carries on smoothly where the finger melts into its background. Gains and
//! costs are counted in stations of perfect edge.

use super::Station;
use super::cues::{Direction, PIXEL_MM};
use super::scene::Scene;
use crate::imaging::Point;

/// How many of the scene's pixels a station may move, in or out: 3 mm.
const REACH: usize = 12;
const MOVES: usize = 2 * REACH + 1;
/// How many pixels further in than its deepest move a station looks at what it encloses.
const DEPTH: usize = 8;
/// By how many pixels the moves of neighbouring stations may differ.
const STEEPEST: usize = 2;
/// How many stations to each side a move is averaged with, which takes out the steps of whole pixels.
const SMOOTHING: usize = 2;

/// The edge strength that clutter reaches. An outline loses where it has less.
const CLUTTER: f32 = 0.2;
/// The cost of each pixel of another edge inside the outline. It keeps out neighbours and cast shadows.
const CROSSING_COST: f32 = 0.1;
/// Edges within this many pixels of the outline are the outline itself.
const EDGE_WIDTH: f32 = 3.0;
/// The cost of each pixel of foreign colour inside the outline.
const FOREIGN_COST: f32 = 0.03;
/// Colours less foreign than this draw the outline outwards instead.
const FAMILIAR: f32 = 0.1;
/// The cost of a move, for each square millimetre.
const MOVE_COST: f32 = 0.01;
/// The cost of a difference between neighbouring moves, for each square pixel.
const BEND_COST: f32 = 0.1;

/// The best outline near a stiff one, and its score.
pub fn trace(scene: &Scene, stations: &[Station]) -> (Vec<Point>, f32) {
    let (moves, score) = best_path(stations.iter().map(|station| gains(scene, station)));
    let place = |(index, station): (usize, &Station)| {
        let near = &moves[index.saturating_sub(SMOOTHING)..moves.len().min(index + SMOOTHING + 1)];
        moved(station, near.iter().sum::<usize>() as f32 / near.len() as f32 - REACH as f32)
    };
    (stations.iter().enumerate().map(place).collect(), score)
}

fn moved(station: &Station, pixels_outwards: f32) -> Point {
    station.place + station.outwards * pixels_outwards * PIXEL_MM
}

/// What a station gains at each move, from the innermost outwards.
fn gains(scene: &Scene, station: &Station) -> [f32; MOVES] {
    let direction = Direction::of(station.outwards);
    let edge = |pixels: f32| scene.edge(moved(station, pixels), direction);
    let mut enclosed = 0.0;
    let gains: [f32; DEPTH + MOVES] = std::array::from_fn(|index| {
        let pixels = index as f32 - (DEPTH + REACH) as f32;
        enclosed += CROSSING_COST * edge(pixels - EDGE_WIDTH).unwrap_or(0.0);
        enclosed +=
            FOREIGN_COST * (scene.foreign(moved(station, pixels - 1.0)).unwrap_or(FAMILIAR) - FAMILIAR);
        edge(pixels).unwrap_or(CLUTTER) - CLUTTER - enclosed - MOVE_COST * (pixels * PIXEL_MM).powi(2)
    });
    std::array::from_fn(|index| station.weight * gains[DEPTH + index])
}

/// The move for each station that gives the highest total, and that total.
fn best_path(gains: impl Iterator<Item = [f32; MOVES]>) -> (Vec<usize>, f32) {
    let mut totals = [0.0; MOVES];
    let mut origins: Vec<[usize; MOVES]> = Vec::new();
    for gain in gains {
        let arrivals: [(usize, f32); MOVES] = std::array::from_fn(|to| {
            let near = to.saturating_sub(STEEPEST)..MOVES.min(to + STEEPEST + 1);
            highest(near.map(|from| (from, totals[from] - BEND_COST * from.abs_diff(to).pow(2) as f32)))
        });
        totals = std::array::from_fn(|to| arrivals[to].1 + gain[to]);
        origins.push(arrivals.map(|(from, _)| from));
    }
    let (mut current, total) = highest(totals.into_iter().enumerate());
    let mut path = vec![0; origins.len()];
    for (step, origin) in path.iter_mut().zip(&origins).rev() {
        (*step, current) = (current, origin[current]);
    }
    (path, total)
}

fn highest(choices: impl Iterator<Item = (usize, f32)>) -> (usize, f32) {
    choices.max_by(|a, b| a.1.total_cmp(&b.1)).expect("a station can always stay")
}
