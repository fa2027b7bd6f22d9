//! Weights with their Adam optimiser (Kingma and Ba, 2015). tch's own cannot save its state.

use tch::{Kind, Tensor};

use super::network::{Named, Torch, Weights};

/// Keeps the update finite where a gradient has always been zero.
const EPSILON: f64 = 1e-8;

/// A network's weights in training.
#[derive(Debug)]
pub struct Learner {
    /// The current weights.
    pub weights: Weights,
    betas: (f64, f64),
    mean: Tensor,
    mean_square: Tensor,
}

impl Learner {
    /// `betas` are the decay rates of the gradient's running mean and mean square.
    pub fn new(weights: Weights, betas: (f64, f64)) -> Learner {
        let (mean, mean_square) = (weights.flat.zeros_like(), weights.flat.zeros_like());
        let _ = weights.flat.set_requires_grad(true);
        Learner { weights, betas, mean, mean_square }
    }

    /// The weights in a number format, still tied to their gradients.
    pub fn cast(&self, kind: Kind) -> Named {
        self.weights.split("", &self.weights.flat.to_kind(kind))
    }

    /// Takes the step of that number, counted from 1, down the gradient of `loss`.
    pub fn descend(&mut self, loss: &Tensor, rate: f64, step: u64) {
        let gradient = Tensor::run_backward(&[loss], &[&self.weights.flat], false, false).remove(0);
        let _guard = tch::no_grad_guard();
        let _ = self.mean.lerp_(&gradient, 1.0 - self.betas.0);
        let _ = self.mean_square.lerp_(&gradient.square(), 1.0 - self.betas.1);
        let unbias = |beta: f64| 1.0 / (1.0 - beta.powf(step as f64));
        let spread = (&self.mean_square * unbias(self.betas.1)).sqrt() + EPSILON;
        let _ = self.weights.flat.addcdiv_(&(&self.mean * (-rate * unbias(self.betas.0))), &spread);
    }

    /// Moves the running means among the weights towards what a training pass saw.
    pub fn track(&mut self, pass: &Torch) {
        let statistics = pass.statistics.as_ref().expect("a training pass");
        statistics.apply(self.weights.split("", &self.weights.flat.detach()));
    }

    /// Views of everything that a checkpoint must hold, named after the network.
    pub fn state(&self, network: &str) -> Named {
        let parts = [("", &self.weights.flat), ("_mean", &self.mean), ("_mean_square", &self.mean_square)];
        parts
            .iter()
            .flat_map(|(part, flat)| self.weights.split(&format!("{network}{part}."), &flat.detach()))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use tch::nn::OptimizerConfig;

    use super::*;
    use crate::imaging::Random;
    use crate::train::network::Conv;

    #[test]
    fn it_follows_libtorchs_adam() {
        let parameters = Conv::new("layer", 3, 4, 3).parameters().collect();
        let weights = Weights::new(parameters, &mut Random::new("test", &[]), tch::Device::Cpu);
        let (start, store) = (weights.flat.copy(), tch::nn::VarStore::new(tch::Device::Cpu));
        let theirs = store.root().var_copy("flat", &start);
        let mut reference = tch::nn::adam(0.5, 0.9, 0.0).build(&store, 0.01).unwrap();
        let mut learner = Learner::new(weights, (0.5, 0.9));
        let loss = |flat: &Tensor| (flat * 3.0 + 0.4).sin().sum(None);
        for step in 1..=20 {
            reference.backward_step(&loss(&theirs));
            learner.descend(&loss(&learner.weights.flat), 0.01, step);
        }
        assert!(learner.weights.flat.allclose(&theirs, 0.0, 1e-5, false));
        assert!(!theirs.allclose(&start, 0.0, 0.1, false));
    }
}
