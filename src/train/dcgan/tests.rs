//! The DCGANs against libtorch's own layers and against finite differences.

use tch::{Kind, Tensor};

use super::critic::Critic;
use super::{Dcgan, EPSILON};
use crate::train::latent::testing::{assert_gradient, assert_weight_gradient, noise, relative_error, shaken};
use crate::train::latent::{Latent, Signature};
use crate::train::learner::Learner;
use crate::train::network::Torch;
use crate::train::recipe::Norm;
use crate::types::Modality;

fn generator(side: usize) -> Dcgan {
    let signature =
        Signature { z: 10, classes: vec![], truncation: false, modality: Modality::Fingerprint, side };
    Dcgan { signature, first_side: 4, width: 3 }
}

#[test]
fn the_gradient_penalty_agrees_with_finite_differences() {
    let pictures = noise(1, &[3, 1, 32, 32]);
    for norm in [Norm::Instance, Norm::Batch, Norm::None] {
        let critic = Critic::new(&generator(32), norm);
        let weights = shaken(critic.parameters());
        let ops = Torch::new(weights.split("", &weights.flat)).computing_in(Kind::Double);
        let slope = critic.slope(&ops, &pictures);
        assert_gradient(|pictures| critic.score(&ops, pictures).sum(None), &pictures, &slope);

        let miss = |picture: &Tensor| (picture.norm().double_value(&[]) - 1.0).powi(2);
        let expected = slope.unbind(0).iter().map(miss).sum::<f64>() / 3.0;
        assert!((critic.penalty(&ops, &pictures).double_value(&[]) - expected).abs() < 1e-9);
        assert_weight_gradient(&weights, |ops| critic.penalty(ops, &pictures));
    }
}

#[test]
fn the_critic_normalises_as_libtorch_does() {
    let pictures = noise(1, &[3, 1, 16, 16]);
    for (norm, normalise) in [
        (Norm::Instance, Tensor::instance_norm::<Tensor> as fn(&_, _, _, _, _, _, _, _, _) -> _),
        (Norm::Batch, Tensor::batch_norm::<Tensor>),
    ] {
        let critic = Critic::new(&generator(16), norm);
        let weights = shaken(critic.parameters());
        let named = weights.split("", &weights.flat);
        let part = |name: &str| Some(named[name].shallow_clone());
        let leaky = |hidden: Tensor| hidden.maximum(&(&hidden * 0.2));
        let hidden = leaky(pictures.conv2d(&named["layer0.weight"], part("layer0.bias"), 2, 1, 1, 1));
        let hidden = hidden.conv2d(&named["layer1.weight"], None::<Tensor>, 2, 1, 1, 1);
        let hidden = normalise(
            &hidden,
            part("layer1.scale"),
            part("layer1.bias"),
            None,
            None,
            true,
            0.0,
            EPSILON,
            false,
        );
        let expected = leaky(hidden).conv2d(&named["head.weight"], part("head.bias"), 1, 0, 1, 1).view(-1);
        let scores = critic.score(&Torch::new(named).computing_in(Kind::Double), &pictures);
        assert!(relative_error(&scores, &expected) < 1e-6, "{norm:?}");
    }
}

#[test]
fn folded_batch_norm_draws_what_training_drew_once_its_statistics_settle() {
    let (generator, z) = (generator(32), [noise(1, &[6, 10])]);
    let mut learner = Learner::new(shaken(generator.learns()), (0.5, 0.9));
    let folded = |learner: &Learner| {
        generator.generate(&Torch::new(learner.cast(Kind::Double)).computing_in(Kind::Double), &z)
    };
    let unsettled = folded(&learner);
    let train = |_| {
        let ops = Torch::for_training(learner.cast(Kind::Double), Kind::Double);
        let drawn = generator.generate(&ops, &z);
        learner.track(&ops);
        drawn
    };
    let trained = (0..150).map(train).reduce(|_, later| later).unwrap();
    assert!(relative_error(&folded(&learner), &trained) < 1e-4);
    assert!(relative_error(&unsettled, &trained) > 0.1);
}
