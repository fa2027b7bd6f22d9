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

/// Within 0.00002 of the arctangent, from -1 to 1. It is Hastings's polynomial, which vectorises.
#[inline(always)]
pub fn arctangent(value: f32) -> f32 {
    let square = value * value;
    value
        * (0.999_866
            + square * (-0.330_299_5 + square * (0.180_141 + square * (-0.085_133 + square * 0.020_835_1))))
}

#[cfg(test)]
mod tests {
    use crate::imaging::Point;

    #[test]
    fn the_polynomials_are_close_to_what_they_stand_for() {
        for value in (-100..=100).map(|step| step as f32 / 100.0) {
            assert!((super::arctangent(value) - value.atan()).abs() < 2e-5);
            assert!((Point::at_small_angle(1.7 * value) - Point::at_angle(1.7 * value)).length() < 1e-4);
        }
    }
}
