//! Angles in whole degrees, rounded as NIST's program rounds them.

/// Two angles agree if they are at most this far apart.
pub const TOLERANCE: i32 = 11;

/// The same angle from -179 to 180, given one that is less than a turn outside.
pub fn folded(angle: i32) -> i32 {
    match angle {
        181.. => angle - 360,
        ..=-180 => angle + 360,
        _ => angle,
    }
}

/// Whether two folded angles are within [`TOLERANCE`], either way round.
pub fn agree(first: i32, second: i32) -> bool {
    !(TOLERANCE + 1..360 - TOLERANCE).contains(&(first - second).abs())
}

/// The mean of folded angles, of which there is at least one.
pub fn mean(angles: impl Iterator<Item = i32>) -> i32 {
    let (mut count, mut sum, mut negatives, mut negative_sum) = (0, 0, 0, 0);
    for angle in angles {
        (count, sum) = (count + 1, sum + angle);
        (negatives, negative_sum) = (negatives + i32::from(angle < 0), negative_sum + angle.min(0));
    }
    let part = |sum: i32, count: i32| sum as f32 / count.max(1) as f32;
    let straddles_half_turn =
        part(sum - negative_sum, count - negatives) - part(negative_sum, negatives) > 180.0;
    let mean = part(if straddles_half_turn { sum + 360 * negatives } else { sum }, count);
    folded(rounded(if mean > 180.0 { mean - 360.0 } else { mean }))
}

/// The slope of a line, from -90 to 90, not yet rounded. `across` is not 0.
pub fn slope(across: i32, up: i32) -> f32 {
    (180.0 / std::f32::consts::PI) * (up as f32 / across as f32).atan()
}

/// The direction of a vector, folded.
pub fn direction(across: i32, up: i32) -> i32 {
    match across.signum() {
        0 if up > 0 => 90,
        0 => -90,
        1 => rounded(slope(across, up)),
        _ => {
            let slope = slope(across, up);
            folded((slope + if slope < 0.0 { 180.5 } else { -180.5 }) as i32)
        }
    }
}

fn rounded(angle: f32) -> i32 {
    (angle + 0.5_f32.copysign(angle)) as i32
}
