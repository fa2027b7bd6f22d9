//! Distances between two sets of feature vectors. Each set needs two vectors or more, all of one length.

use nalgebra::DMatrix;

/// The vectors of a set that are compared with another's at once, which bounds the memory.
const BLOCK: usize = 1000;

/// The Fréchet distance between the sets' Gaussians (Heusel et al., 2017). It is biased upwards for small
/// sets, so compare only figures from sets of one size.
pub fn fid(one: &[Vec<f32>], other: &[Vec<f32>]) -> f64 {
    let [(one_mean, one), (other_mean, other)] = [one, other].map(gaussian);
    // With A = RRᵀ, the product AB has the eigenvalues of RᵀBR, which is symmetric.
    let mut eigen = one.clone().symmetric_eigen();
    eigen.eigenvalues.apply(|value| *value = value.max(0.0).sqrt());
    let root = eigen.eigenvectors * DMatrix::from_diagonal(&eigen.eigenvalues);
    let product = (root.transpose() * &other * root).symmetric_eigenvalues();
    let shared: f64 = product.iter().map(|value| value.max(0.0).sqrt()).sum();
    ((one_mean - other_mean).norm_squared() + one.trace() + other.trace() - 2.0 * shared).max(0.0)
}

/// The squared maximum mean discrepancy under a cubic kernel (Bińkowski et al., 2018), averaged over
/// blocks. It is unbiased, so two sets from one source give about 0, or a little less.
pub fn kid(one: &[Vec<f32>], other: &[Vec<f32>]) -> f64 {
    let blocks = one.len().max(other.len()).div_ceil(BLOCK).min(one.len().min(other.len()) / 2);
    let discrepancy = |block| {
        let [one, other] = [one, other].map(|set| rows(set[block..].iter().step_by(blocks).take(BLOCK)));
        let kernel = |left: &DMatrix<f64>, right: &DMatrix<f64>| {
            (left * right.transpose()).map(|dot| (dot / left.ncols() as f64 + 1.0).powi(3))
        };
        let within = |set: &DMatrix<f64>| {
            let pairs = kernel(set, set);
            (pairs.sum() - pairs.trace()) / (pairs.len() - set.nrows()) as f64
        };
        within(&one) + within(&other) - 2.0 * kernel(&one, &other).mean()
    };
    (0..blocks).map(discrepancy).sum::<f64>() / blocks as f64
}

/// How far a sample is from its nearest neighbour, on average, as a share of the same among as many real
/// pictures. A generator that repeats itself scores near 0, and one as varied as its data near 1.
pub fn diversity(samples: &[Vec<f32>], real: &[Vec<f32>]) -> f64 {
    let count = samples.len().min(real.len()).min(BLOCK);
    let spacing = |set: &[Vec<f32>]| {
        let set = rows(&set[..count]);
        let dots = &set * set.transpose();
        let nearest = |one: usize| {
            let squared = |other| dots[(one, one)] + dots[(other, other)] - 2.0 * dots[(other, one)];
            (0..count)
                .filter(|&other| other != one)
                .map(squared)
                .fold(f64::INFINITY, f64::min)
                .max(0.0)
                .sqrt()
        };
        (0..count).map(nearest).sum::<f64>()
    };
    spacing(samples) / spacing(real).max(f64::EPSILON)
}

/// The mean, as a row, and the covariance.
fn gaussian(set: &[Vec<f32>]) -> (DMatrix<f64>, DMatrix<f64>) {
    let (count, length) = (set.len() as f64, set[0].len());
    let (mut sum, mut products) = (DMatrix::zeros(1, length), DMatrix::zeros(length, length));
    for block in set.chunks(BLOCK).map(rows) {
        sum += block.row_sum();
        products += block.transpose() * block;
    }
    let mean = sum / count;
    let covariance = (products - mean.transpose() * &mean * count) / (count - 1.0);
    (mean, covariance)
}

fn rows<'a>(vectors: impl IntoIterator<Item = &'a Vec<f32>>) -> DMatrix<f64> {
    let vectors = Vec::from_iter(vectors);
    DMatrix::from_fn(vectors.len(), vectors[0].len(), |row, column| vectors[row][column].into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::imaging::Random;

    /// Vectors that SciPy can make too.
    fn fixed(count: usize, step: usize) -> Vec<Vec<f32>> {
        let value =
            |row: usize, column: usize| ((row * row * step + column * (row + step)) % 17) as f32 / 8.0;
        (0..count).map(|row| (0..6).map(|column| value(row, column)).collect()).collect()
    }

    fn cloud(seed: u64, count: usize, centre: f32) -> Vec<Vec<f32>> {
        let mut random = Random::new("cloud", &[seed]);
        (0..count).map(|_| (0..8).map(|_| random.around(centre, 1.0)).collect()).collect()
    }

    #[test]
    fn figures_are_those_of_scipy_and_scikit_learn() {
        // From `scipy.linalg.sqrtm` and `sklearn.metrics.pairwise.polynomial_kernel`.
        assert!((fid(&fixed(40, 3), &fixed(30, 5)) - 0.6165927).abs() < 1e-6);
        assert!((kid(&fixed(40, 3), &fixed(30, 5)) - 0.4873470).abs() < 1e-6);
    }

    #[test]
    fn a_shift_costs_its_square_even_with_fewer_vectors_than_features() {
        for count in [2, 5, 2500] {
            let (set, shifted) = (cloud(1, count, 0.0), cloud(1, count, 0.5));
            assert!(fid(&set, &set) < 1e-5 && (fid(&set, &shifted) - 2.0).abs() < 1e-4, "{count}");
        }
    }

    #[test]
    fn kid_is_near_zero_for_one_source_at_any_sizes() {
        let real = cloud(1, 2500, 0.0);
        assert!(kid(&cloud(2, 700, 0.0), &real).abs() < 0.02 && kid(&cloud(2, 700, 0.5), &real) > 0.5);
        assert!(kid(&cloud(2, 2, 0.0), &real).is_finite());
    }

    #[test]
    fn a_set_that_repeats_itself_has_no_diversity() {
        let real = cloud(1, 300, 0.0);
        assert!((diversity(&cloud(2, 500, 3.0), &real) - 1.0).abs() < 0.1);
        assert!(diversity(&vec![cloud(2, 10, 0.0); 30].concat(), &real) < 1e-3);
    }
}
