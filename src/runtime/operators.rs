//! Lending our own [`kernels`](crate::kernels) to ONNX Runtime.
//!
//! A panic in an operator would end the process, so each checks its shapes first.

use std::sync::Arc;

use ort::operator::{
    BoxedKernel, ComputeContext, KernelContext, Operator, OperatorDomain, OperatorInput, OperatorOutput,
};
use ort::value::TensorElementType::{self, Float32, Uint8};
use ort::value::{PrimitiveTensorElementType, Shape, ValueRef};

use crate::onnx::fuse::{DOMAIN, Fused};

/// The operators that a fused graph calls.
pub fn domain(fused: &Arc<Fused>) -> ort::Result<OperatorDomain> {
    let operator = |name, element, compute| Own { name, element, compute, fused: fused.clone() };
    let domain = OperatorDomain::new(DOMAIN)?.add(operator("Styled", Float32, styled))?;
    domain.add(operator("Quantised", Uint8, quantised))?.add(operator("Dense", Float32, dense))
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
        let (compute, fused) = (self.compute, self.fused.clone());
        let layer: i64 = node.get("layer").ok_or_else(|| ort::Error::new("a node names no layer"))?;
        Ok(Box::new(move |context: &ComputeContext| {
            compute(&fused, layer as usize, context).ok_or_else(|| {
                ort::Error::new("a layer's inputs do not fit it, or there is no memory for its result")
            })
        }))
    }
}

fn styled(fused: &Fused, layer: usize, context: &ComputeContext) -> Option<()> {
    let (layer, inputs) = (fused.styled.get(layer)?, inputs(context)?);
    let [(shape, pictures), (_, before), (_, after)] = tensors::<f32>(&inputs)?[..] else { return None };
    let ([batch, height, width, channels], [from, to]) = (axes(shape)?, layer.shapes());
    if [height, width, channels] != from || before.len() != batch * channels || after.len() != batch * to[2] {
        return None;
    }
    let mut output = context.output(0, [batch, to[0], to[1], to[2]]).ok()??;
    let results = output.try_extract_tensor_mut().ok()?.1.chunks_exact_mut(to.iter().product());
    let factors = before.chunks_exact(channels).zip(after.chunks_exact(to[2]));
    for ((picture, factors), result) in pictures.chunks(from.iter().product()).zip(factors).zip(results) {
        layer.apply(fused.level, picture, factors.into(), result);
    }
    Some(())
}

fn quantised(fused: &Fused, layer: usize, context: &ComputeContext) -> Option<()> {
    let (layer, inputs) = (fused.quantised.get(layer)?, inputs(context)?);
    let [(shape, pictures), ref more @ ..] = tensors::<u8>(&inputs)?[..] else { return None };
    let ([batch, height, width, channels], [from, to]) = (axes(shape)?, layer.channels());
    let (shape, pixels) = ([batch, height + layer.growth(), width + layer.growth(), to], height * width);
    if channels != from || pixels == 0 || more.iter().any(|addend| axes(addend.0) != Some(shape)) {
        return None;
    }
    let mut output = context.output(0, shape).ok()??;
    let each = shape[1..].iter().product();
    let results = output.try_extract_tensor_mut().ok()?.1.chunks_exact_mut(each);
    let mut addends = more.iter().flat_map(|addend| addend.1.chunks(each));
    for (picture, result) in pictures.chunks(pixels * from).zip(results) {
        layer.apply(fused.level, width, picture, addends.next().unwrap_or_default(), result);
    }
    Some(())
}

fn dense(fused: &Fused, layer: usize, context: &ComputeContext) -> Option<()> {
    let (layer, inputs) = (fused.dense.get(layer)?, inputs(context)?);
    let [(shape, vectors)] = tensors::<f32>(&inputs)?[..] else { return None };
    let ([batch, rest @ ..], [from, to]) = (axes(shape)?, layer.channels());
    if rest != [from, 1, 1] {
        return None;
    }
    let mut output = context.output(0, [batch, to, 1, 1]).ok()??;
    let results = output.try_extract_tensor_mut().ok()?.1.chunks_exact_mut(to);
    vectors.chunks(from).zip(results).for_each(|(vector, result)| layer.apply(fused.level, vector, result));
    Some(())
}

fn inputs(context: &ComputeContext) -> Option<Vec<ValueRef<'_>>> {
    (0..context.num_inputs().ok()?).map(|place| context.input(place).ok()?).collect()
}

fn tensors<'a, T: PrimitiveTensorElementType>(values: &'a [ValueRef]) -> Option<Vec<(&'a Shape, &'a [T])>> {
    values.iter().map(|value| value.try_extract_tensor().ok()).collect()
}

fn axes(shape: &[i64]) -> Option<[usize; 4]> {
    Some(<[i64; 4]>::try_from(shape).ok()?.map(|length| length as usize))
}
