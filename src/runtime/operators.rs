//! Lending our own [`kernels`](crate::kernels) to ONNX Runtime.
//!
//! A panic in an operator would end the process, so each checks its shapes first.

use std::sync::Arc;

use ort::operator::{
    BoxedKernel, ComputeContext, KernelContext, Operator, OperatorDomain, OperatorInput, OperatorOutput,
};
use ort::value::TensorElementType::{self, Float32, Uint8};

use crate::onnx::fuse::{DOMAIN, Fused};

/// The operators that a fused graph calls.
pub fn domain(fused: &Arc<Fused>) -> ort::Result<OperatorDomain> {
    let operator = |name, element, compute| Own { name, element, compute, fused: fused.clone() };
    OperatorDomain::new(DOMAIN)?.add(operator("Styled", Float32, styled))?.add(operator(
        "Quantised",
        Uint8,
        quantised,
    ))
}

struct Own {
    name: &'static str,
    /// The type of its inputs and its output.
    element: TensorElementType,
    /// Runs the layer at a place in its list.
    compute: fn(&Fused, usize, &ComputeContext) -> Option<()>,
    fused: Arc<Fused>,
}

impl Operator for Own {
    type Kernel<'attr> = BoxedKernel<'attr>;

    fn name(&self) -> &str {
        self.name
    }

    fn inputs(&self) -> impl IntoIterator<Item = OperatorInput> {
        [OperatorInput::variadic(1).homogenous(self.element)]
    }

    fn outputs(&self) -> impl IntoIterator<Item = OperatorOutput> {
        [OperatorOutput::required(self.element)]
    }

    fn create_kernel<'attr>(&self, node: &KernelContext<'attr>) -> ort::Result<BoxedKernel<'attr>> {
        let (compute, fused, layer) =
            (self.compute, self.fused.clone(), node.get::<i64>("layer").unwrap_or(-1));
        Ok(Box::new(move |context: &ComputeContext| {
            compute(&fused, layer as usize, context).ok_or_else(|| {
                ort::Error::new("a layer's inputs do not fit it, or there is no memory for its result")
            })
        }))
    }
}

fn styled(fused: &Fused, layer: usize, context: &ComputeContext) -> Option<()> {
    let (layer, inputs) =
        (fused.styled.get(layer)?, [0, 1, 2].map(|place| context.input(place).ok().flatten()));
    let [pictures, before, after] =
        inputs.each_ref().map(|input| input.as_ref()?.try_extract_tensor::<f32>().ok());
    let ((shape, pictures), (_, before), (_, after), [from, to]) =
        (pictures?, before?, after?, layer.shapes());
    let batch = *shape.first()? as usize;
    if shape[1..] != from.map(|length| length as i64)
        || [before.len(), after.len()] != [batch * from[2], batch * to[2]]
    {
        return None;
    }
    let mut output = context.output(0, [batch, to[0], to[1], to[2]]).ok()??;
    let results = output.try_extract_tensor_mut().ok()?.1.chunks_exact_mut(to.iter().product());
    let factors = before.chunks_exact(from[2]).zip(after.chunks_exact(to[2]));
    for ((picture, factors), result) in pictures.chunks_exact(from.iter().product()).zip(factors).zip(results)
    {
        layer.apply(fused.level, picture, factors.into(), result);
    }
    Some(())
}

fn quantised(fused: &Fused, layer: usize, context: &ComputeContext) -> Option<()> {
    let (layer, input) = (fused.quantised.get(layer)?, context.input(0).ok()??);
    let ((shape, pictures), [inputs, outputs]) = (input.try_extract_tensor::<u8>().ok()?, layer.channels());
    let [batch, height, width, channels] =
        <[i64; 4]>::try_from(&shape[..]).ok()?.map(|length| length as usize);
    let addend = if context.num_inputs().ok()? > 1 { context.input(1).ok()? } else { None };
    let addends =
        addend.as_ref().map_or(Some(&[][..]), |addend| Some(addend.try_extract_tensor().ok()?.1))?;
    let pixels = height * width;
    if channels != inputs || pixels == 0 || ![0, batch * pixels * outputs].contains(&addends.len()) {
        return None;
    }
    let (mut output, mut addends) =
        (context.output(0, [batch, height, width, outputs]).ok()??, addends.chunks(pixels * outputs));
    let results = output.try_extract_tensor_mut().ok()?.1.chunks_exact_mut(pixels * outputs);
    for (picture, result) in pictures.chunks_exact(pixels * inputs).zip(results) {
        layer.apply(fused.level, width, picture, addends.next().unwrap_or_default(), result);
    }
    Some(())
}
