//! A one-channel image of floats.

use std::ops::{Index, IndexMut};

/// A one-channel image of floats, row by row from the top left. Index it with `(x, y)`.
#[derive(Debug, Clone, PartialEq)]
pub struct Plane {
    width: usize,
    values: Vec<f32>,
}

impl Plane {
    /// A plane over `values`, which must be whole rows.
    pub fn new(width: usize, values: Vec<f32>) -> Plane {
        assert!(width > 0 && values.len().is_multiple_of(width), "a plane is made of whole rows");
        Plane { width, values }
    }

    /// A plane with one value everywhere.
    pub fn filled(width: usize, height: usize, value: f32) -> Plane {
        Plane::new(width, vec![value; width * height])
    }

    /// A plane whose value at `(x, y)` is `value(x, y)`, called in reading order.
    #[inline]
    pub fn from_fn(width: usize, height: usize, mut value: impl FnMut(usize, usize) -> f32) -> Plane {
        let mut values = Vec::with_capacity(width * height);
        for y in 0..height {
            values.extend((0..width).map(|x| value(x, y)));
        }
        Plane::new(width, values)
    }

    /// One channel of an 8-bit image, scaled to 0..=1.
    pub fn from_channel<P>(image: &image::ImageBuffer<P, Vec<u8>>, channel: usize) -> Plane
    where
        P: image::Pixel<Subpixel = u8>,
    {
        let values = image.pixels().map(|pixel| f32::from(pixel.channels()[channel]) / 255.0);
        Plane::new(image.width() as usize, values.collect())
    }

    /// The 8-bit image of a plane in 0..=1. Values outside that range are clipped.
    pub fn to_grey(&self) -> image::GrayImage {
        let bytes = self.values.iter().map(|value| (value * 255.0 + 0.5) as u8).collect();
        image::GrayImage::from_raw(self.width as u32, self.height() as u32, bytes).expect("whole rows")
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.values.len() / self.width
    }

    /// All values, in reading order.
    pub fn values(&self) -> &[f32] {
        &self.values
    }

    /// All values, in reading order.
    pub fn values_mut(&mut self) -> &mut [f32] {
        &mut self.values
    }

    /// One row.
    #[inline]
    pub fn row(&self, y: usize) -> &[f32] {
        &self.values[y * self.width..][..self.width]
    }

    /// One row.
    #[inline]
    pub fn row_mut(&mut self, y: usize) -> &mut [f32] {
        &mut self.values[y * self.width..][..self.width]
    }

    /// Applies `change` to every value.
    #[inline]
    pub fn map(&self, change: impl Fn(f32) -> f32) -> Plane {
        Plane::new(self.width, self.values.iter().map(|&value| change(value)).collect())
    }

    /// Combines two planes of one size, value by value.
    #[inline]
    pub fn zip(&self, other: &Plane, combine: impl Fn(f32, f32) -> f32) -> Plane {
        assert_eq!((self.width, self.values.len()), (other.width, other.values.len()));
        Plane::new(self.width, self.values.iter().zip(&other.values).map(|(&a, &b)| combine(a, b)).collect())
    }

    /// The mean of all values.
    pub fn mean(&self) -> f32 {
        (self.values.iter().map(|&value| f64::from(value)).sum::<f64>() / self.values.len() as f64) as f32
    }

    /// The rectangle whose top left corner is `(left, top)`.
    pub fn crop(&self, left: usize, top: usize, width: usize, height: usize) -> Plane {
        let rows: Vec<_> = (top..top + height).map(|y| &self.row(y)[left..left + width]).collect();
        Plane::new(width, rows.concat())
    }

    /// The means of `factor` x `factor` blocks. A remainder at the right or the bottom is dropped.
    pub fn shrink(&self, factor: usize) -> Plane {
        Plane::from_fn(self.width / factor, self.height() / factor, |x, y| {
            let rows = (0..factor).map(|row| &self.row(y * factor + row)[x * factor..][..factor]);
            rows.flatten().sum::<f32>() / (factor * factor) as f32
        })
    }

    /// Bilinear enlargement by a whole factor, which keeps the outer edges in place.
    pub fn enlarge(&self, factor: usize) -> Plane {
        let taps = |length: usize| -> Vec<(usize, usize, f32)> {
            let source = |index| ((index as f32 + 0.5) / factor as f32 - 0.5).max(0.0);
            let tap = |at: f32| (at as usize, (at as usize + 1).min(length - 1), at.fract());
            (0..length * factor).map(source).map(tap).collect()
        };
        let columns = taps(self.width);
        let mut wide = Vec::with_capacity(self.values.len() * factor);
        for row in self.values.chunks_exact(self.width) {
            wide.extend(columns.iter().map(|&(a, b, share)| row[a] + (row[b] - row[a]) * share));
        }
        let wide = Plane::new(columns.len(), wide);
        let mut values = Vec::with_capacity(wide.values.len() * factor);
        for (above, below, share) in taps(self.height()) {
            values.extend(wide.row(above).iter().zip(wide.row(below)).map(|(a, b)| a + (b - a) * share));
        }
        Plane::new(wide.width, values)
    }

    /// The bilinear value at a point, where whole coordinates are pixel centres. Edges extend outwards.
    #[inline(always)]
    pub fn sample(&self, x: f32, y: f32) -> f32 {
        let split = |at: f32, length: usize| {
            let at = at.clamp(0.0, length as f32 - 1.001);
            (at as i32 as usize, at - at as i32 as f32)
        };
        let ((left, across), (top, down)) = (split(x, self.width), split(y, self.height()));
        let along =
            |start: usize| self.values[start] + (self.values[start + 1] - self.values[start]) * across;
        let (upper, lower) = (along(top * self.width + left), along((top + 1) * self.width + left));
        upper + (lower - upper) * down
    }

    /// Central differences along x and along y, per pixel.
    pub fn gradients(&self) -> (Plane, Plane) {
        let (width, height) = (self.width, self.height());
        let along_x =
            |x: usize, y| (self[((x + 1).min(width - 1), y)] - self[(x.saturating_sub(1), y)]) / 2.0;
        let along_y =
            |x, y: usize| (self[(x, (y + 1).min(height - 1))] - self[(x, y.saturating_sub(1))]) / 2.0;
        (Plane::from_fn(width, height, along_x), Plane::from_fn(width, height, along_y))
    }
}

impl Index<(usize, usize)> for Plane {
    type Output = f32;

    #[inline]
    fn index(&self, (x, y): (usize, usize)) -> &f32 {
        &self.values[y * self.width + x]
    }
}

impl IndexMut<(usize, usize)> for Plane {
    #[inline]
    fn index_mut(&mut self, (x, y): (usize, usize)) -> &mut f32 {
        &mut self.values[y * self.width + x]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ramp() -> Plane {
        Plane::from_fn(8, 6, |x, y| x as f32 + 10.0 * y as f32)
    }

    #[test]
    fn sampling_is_exact_on_a_ramp_and_extends_the_edges() {
        assert_eq!(ramp().sample(2.5, 1.25), 15.0);
        assert_eq!(ramp().sample(-4.0, -9.0), 0.0);
        assert!((ramp().sample(99.0, 99.0) - 57.0).abs() < 0.02);
    }

    #[test]
    fn shrinking_undoes_enlarging_away_from_the_edges() {
        assert_eq!(ramp().enlarge(4).shrink(4).crop(1, 1, 6, 4), ramp().crop(1, 1, 6, 4));
    }

    #[test]
    fn gradients_give_a_ramps_slopes() {
        let (along_x, along_y) = ramp().gradients();
        assert_eq!((along_x[(3, 3)], along_y[(3, 3)]), (1.0, 10.0));
    }
}
