//! Descriptions of layers: their shapes and starting values, without any weights.

/// A learnt tensor.
#[derive(Debug, Clone)]
pub struct Parameter {
    /// Its name in checkpoints.
    pub name: String,
    /// Its axes.
    pub shape: Vec<i64>,
    /// Its values before training.
    pub start: Start,
}

impl Parameter {
    /// The parameter `layer.part`.
    pub fn new(layer: &str, part: &str, shape: &[usize], start: Start) -> Parameter {
        let shape = shape.iter().map(|&length| length as i64).collect();
        Parameter { name: format!("{layer}.{part}"), shape, start }
    }

    /// The number of values.
    pub fn size(&self) -> i64 {
        self.shape.iter().product()
    }
}

/// The values of a parameter before training.
#[derive(Debug, Clone)]
pub enum Start {
    /// Random, with a mean of 0 and this deviation.
    Noise(f32),
    /// Random, with this mean and deviation.
    Around(f32, f32),
    /// This value throughout.
    Constant(f32),
    /// These values.
    Values(Vec<f32>),
}

/// A learnt square convolution. It divides the sides of its input by its stride.
#[derive(Debug, Clone)]
pub struct Conv {
    /// `[outputs, inputs, side, side]`.
    pub weight: Parameter,
    /// `[outputs]`.
    pub bias: Option<Parameter>,
    /// The step between outputs, in pixels.
    pub stride: i64,
    /// A constant factor on the weights, so that they are learnt in a handier unit than the output's.
    pub gain: f32,
}

impl Conv {
    /// A layer with a bias and a stride of 1, which starts by passing on a third of its input's variance.
    pub fn new(name: &str, inputs: usize, outputs: usize, side: usize) -> Conv {
        let parameter =
            |part, shape: &[usize], deviation| Parameter::new(name, part, shape, Start::Noise(deviation));
        let deviation = ((3 * inputs * side * side) as f32).sqrt().recip();
        Conv {
            weight: parameter("weight", &[outputs, inputs, side, side], deviation),
            bias: Some(parameter("bias", &[outputs], 0.0)),
            stride: 1,
            gain: 1.0,
        }
    }

    /// The same layer with other starting weights.
    pub fn starting_at(self, start: Start) -> Conv {
        Conv { weight: Parameter { start, ..self.weight }, ..self }
    }

    /// The zeros that are added on each side of the input.
    pub fn padding(&self) -> i64 {
        (self.weight.shape[2] - self.stride) / 2
    }

    /// The weight, and the bias if there is one.
    pub fn parameters(&self) -> impl Iterator<Item = Parameter> {
        [self.weight.clone()].into_iter().chain(self.bias.clone())
    }
}

/// A fixed square convolution with an odd side.
#[derive(Debug, Clone)]
pub struct Filter {
    /// `[outputs, inputs, side, side]`.
    pub shape: [i64; 4],
    /// The weights, in the order of `shape`.
    pub weights: Vec<f32>,
    /// One constant for each output.
    pub bias: Vec<f32>,
}

impl Filter {
    /// How far it reaches from its centre, in pixels.
    pub fn radius(&self) -> i64 {
        self.shape[2] / 2
    }
}
