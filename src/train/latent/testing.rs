//! What the tests of latent families share.

use tch::{Device, Kind, Tensor};

use crate::imaging::Random;
use crate::train::network::{Parameter, Torch, Weights};

/// The step of a central difference. In double precision it can be so short that no rectifier flips.
const STEP: f64 = 1e-7;

/// Seeded noise in double precision.
pub fn noise(seed: u64, shape: &[i64]) -> Tensor {
    let values = Random::new("test", &[seed]).noise(shape.iter().product::<i64>() as usize);
    Tensor::from_slice(&values).view(shape).to_kind(Kind::Double)
}

/// ‖found − expected‖ / ‖expected‖.
pub fn relative_error(found: &Tensor, expected: &Tensor) -> f64 {
    assert_eq!(found.size(), expected.size());
    ((found - expected).norm() / expected.norm()).double_value(&[])
}

/// Starting weights in double precision, shaken so that none is a plain 0 or 1.
pub fn shaken(parameters: Vec<Parameter>) -> Weights {
    let mut weights = Weights::new(parameters, &mut Random::new("test", &[]), Device::Cpu);
    weights.flat = &weights.flat + noise(0, &weights.flat.size()) * 0.1;
    weights
}

/// Checks `gradient` against central differences of `function` at `point`, in a few directions.
pub fn assert_gradient(function: impl Fn(&Tensor) -> Tensor, point: &Tensor, gradient: &Tensor) {
    for seed in 100..103 {
        let direction = noise(seed, &point.size());
        let at = |step: f64| function(&(point.detach() + &direction * step)).double_value(&[]);
        let measured = (at(STEP) - at(-STEP)) / (2.0 * STEP);
        let claimed = (gradient * &direction).sum(None).double_value(&[]);
        assert!(measured != 0.0 && (claimed / measured - 1.0).abs() < 1e-4, "{claimed} is not {measured}");
    }
}

/// Checks the gradient that a step would take down `loss`.
pub fn assert_weight_gradient(weights: &Weights, loss: impl Fn(&Torch) -> Tensor) {
    let loss = |flat: &Tensor| loss(&Torch::new(weights.split("", flat)).computing_in(Kind::Double));
    let flat = weights.flat.detach().to_kind(Kind::Double).set_requires_grad(true);
    let gradient = Tensor::run_backward(&[loss(&flat)], &[&flat], false, false).remove(0);
    assert_gradient(|flat| loss(&flat.set_requires_grad(true)), &flat, &gradient);
}
