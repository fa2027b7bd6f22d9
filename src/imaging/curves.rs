//! Shaping functions.

/// The value `share` of the way from `from` to `to`.
#[inline(always)]
pub fn mix(from: f32, to: f32, share: f32) -> f32 {
    from + (to - from) * share
}

/// Eases from 0 at `start` to 1 at `end`, which may lie on either side of it.
#[inline(always)]
pub fn smoothstep(start: f32, end: f32, value: f32) -> f32 {
    let share = ((value - start) / (end - start)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// Close to a Gaussian of unit deviation and height, but a polynomial that is 0 beyond 3.
#[inline(always)]
pub fn bell(value: f32) -> f32 {
    let base = (1.0 - value * value / 9.0).max(0.0);
    (base * base) * (base * base)
}
