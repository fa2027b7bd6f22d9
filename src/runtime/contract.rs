//! The contract of a latent model, checked against its graph.
//!
//! It takes `z` `[N, Z]`, perhaps `c` `[N, classes]` and `psi` `[1]`, and returns `image` `[N, C, H, W]`.

use super::outline::{Outline, Tensor};
use crate::onnx::Generator;

/// Many times the length of any published generator's `z`.
const LONGEST_Z: usize = 1 << 16;
/// Every run fills a fixed batch, so a larger one would waste nearly all of its work.
const LARGEST_FIXED_BATCH: usize = 64;
/// The longest side of a picture, in pixels.
const LONGEST_SIDE: usize = 4096;

/// The lengths of a latent graph's inputs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Signature {
    /// `N`, if the graph fixes it.
    pub batch: Option<usize>,
    pub z: usize,
    /// 0 if it takes no `c`.
    pub classes: usize,
    pub truncation: bool,
}

/// A picture's channels, height and width.
pub(super) type PictureShape = [usize; 3];

impl Signature {
    /// Checks each input. `stated` has the lengths of `z` and `c` by the card, for axes that are left free.
    pub fn of(graph: &Outline, stated: [Option<usize>; 2]) -> Result<Signature, String> {
        if let Some(operator) = &graph.random_operator {
            return Err(format!(
                "its {operator} operator draws its own random numbers, so a seed would not give the same \
                 picture twice; export it with constant noise"
            ));
        }
        if let Some(input) = graph.inputs.iter().find(|input| !["z", "c", "psi"].contains(&&*input.name)) {
            return Err(format!("it takes {input}, and a latent model takes only `z`, `c` and `psi`"));
        }
        if let Some(tensor) = graph.inputs.iter().chain(graph.outputs.first()).find(|tensor| !tensor.is_float)
        {
            return Err(format!("{tensor} has to hold 32-bit floats"));
        }
        let z = graph.input("z").ok_or("it has no input `z` [N, Z]")?;
        let batch = z.length(0);
        let width = |tensor: &Tensor, stated: Option<usize>, field: &str| match tensor.shape[..] {
            [Some(own), _] if Some(own) != batch => Err(format!("{tensor} has another batch size than {z}")),
            [_, own] => own.or(stated).filter(|width| (1..=LONGEST_Z).contains(width)).ok_or(format!(
                "the second axis of {tensor} needs a length up to {LONGEST_Z}, or `{field}` in the card"
            )),
            _ => Err(format!("{tensor} has to have two axes: the batch, and the values")),
        };
        if batch > Some(LARGEST_FIXED_BATCH) {
            return Err(format!(
                "{z} fixes the batch at over {LARGEST_FIXED_BATCH}; export it with a free one"
            ));
        }
        if let Some(psi) = graph.input("psi").filter(|psi| !matches!(psi.shape[..], [Some(1) | None])) {
            return Err(format!("{psi} has to be [1]"));
        }
        Ok(Signature {
            batch,
            z: width(z, stated[0], "z")?,
            classes: graph.input("c").map_or(Ok(0), |c| width(c, stated[1], "classes"))?,
            truncation: graph.input("psi").is_some(),
        })
    }

    /// Refuses a card that says something else than the graph does.
    pub fn check_card(&self, card: &Generator, graph: &Outline, picture: PictureShape) -> Result<(), String> {
        let Generator::Latent { z, side, classes, truncation, ppi } = card else { return Ok(()) };
        let takes =
            |name| graph.input(name).map_or(format!("takes no `{name}`"), |own| format!("takes {own}"));
        if *ppi == Some(0) {
            return Err("its card's `ppi` is 0; leave it out if it is unknown".into());
        }
        if (1..classes.len()).any(|place| classes[..place].contains(&classes[place])) {
            return Err("its card's `classes` name a finger twice".into());
        }
        let returns = format!("returns `image` with pictures of {picture:?}");
        let claims = [
            (*z == self.z, format!("a `z` of {z}"), takes("z")),
            (classes.len() == self.classes, format!("{} `classes`", classes.len()), takes("c")),
            (*truncation == self.truncation, format!("`truncation` {truncation}"), takes("psi")),
            (*side as usize == longer_side(picture), format!("a `side` of {side}"), returns),
        ];
        match claims.into_iter().find(|&(holds, ..)| !holds) {
            Some((_, stated, found)) => Err(format!("its card has {stated}, and its graph {found}")),
            None => Ok(()),
        }
    }
}

/// The card's `side`.
pub(super) fn longer_side([_, height, width]: PictureShape) -> usize {
    height.max(width)
}

/// The shape of the graph's pictures. Exporters often leave it unstated, and then `measure` runs the graph.
pub(super) fn picture_shape(
    graph: &Outline,
    measure: impl FnOnce() -> Result<Vec<usize>, String>,
) -> Result<PictureShape, String> {
    let image = graph.outputs.first().ok_or("it has no output")?;
    if image.name != "image" {
        return Err(format!("it returns {image}, and a latent model's first output is `image` [N, C, H, W]"));
    }
    let stated =
        image.shape.iter().skip(1).copied().collect::<Option<Vec<_>>>().filter(|axes| !axes.is_empty());
    let shape = stated.map_or_else(|| measure().map(|shape| shape.into_iter().skip(1).collect()), Ok)?;
    match shape[..] {
        [channels @ (1 | 3), height @ 1..=LONGEST_SIDE, width @ 1..=LONGEST_SIDE] => {
            Ok([channels, height, width])
        }
        _ => Err(format!(
            "{image} holds pictures of {shape:?}, and has to be [N, C, H, W] with 1 or 3 channels and sides up \
             to {LONGEST_SIDE}"
        )),
    }
}
