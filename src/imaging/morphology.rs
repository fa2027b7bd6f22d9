//! Grey-level morphology over square windows.

use super::Plane;

impl Plane {
    /// The least value within `radius` of each pixel.
    pub fn erode(&self, radius: usize) -> Plane {
        self.extreme(radius, f32::min)
    }

    /// The greatest value within `radius` of each pixel.
    pub fn dilate(&self, radius: usize) -> Plane {
        self.extreme(radius, f32::max)
    }

    /// Cuts down peaks narrower than the window, and leaves plateaus and slopes.
    pub fn open(&self, radius: usize) -> Plane {
        self.erode(radius).dilate(radius)
    }

    fn extreme(&self, radius: usize, pick: impl Fn(f32, f32) -> f32 + Copy) -> Plane {
        let (width, height) = (self.width(), self.height());
        let window = |at: usize, length: usize| at.saturating_sub(radius)..(at + radius + 1).min(length);
        let rows = Plane::from_fn(width, height, |x, y| {
            window(x, width).map(|x| self[(x, y)]).fold(self[(x, y)], pick)
        });
        Plane::from_fn(width, height, |x, y| window(y, height).map(|y| rows[(x, y)]).fold(rows[(x, y)], pick))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn opening_removes_a_line_and_keeps_a_band() {
        let band = Plane::from_fn(20, 9, |x, _| f32::from(x >= 12));
        let with_line = Plane::from_fn(20, 9, |x, _| f32::from(x >= 12 || x == 4));
        assert_eq!(with_line.open(2), band);
    }
}
