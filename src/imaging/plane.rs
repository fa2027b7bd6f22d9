//! A one-channel image of floats.

use std::ops::{Index, IndexMut};

/// A one-channel image of floats, row by row from the top left. Index it with `(x, y)`.
#[derive(Debug, Clone, PartialEq)]
pub struct Plane {
    width: usize,
    height: usize,
    values: Vec<f32>,
}

impl Plane {
    /// A plane over `values`, which must be whole rows.
    pub fn new(width: usize, values: Vec<f32>) -> Plane {
        assert!(width > 0 && values.len().is_multiple_of(width), "a plane is made of whole rows");
        Plane { width, height: values.len() / width, values }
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
    #[inline]
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of rows.
    #[inline]
    pub fn height(&self) -> usize {
        self.height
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
    fn gradients_give_a_ramps_slopes() {
        let (along_x, along_y) = ramp().gradients();
        assert_eq!((along_x[(3, 3)], along_y[(3, 3)]), (1.0, 10.0));
    }
}
