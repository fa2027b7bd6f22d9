//! Cutting batches of patches out of a corpus.

use tch::{Device, Tensor};

use super::corpus::Corpus;
use super::example::{Content, Example, HalfPlane, PATCH_CELLS, Site};
use crate::guide::{CELL, FINE_CHANNELS, NOISE_CHANNELS, tone_channels};
use crate::imaging::Random;
use crate::types::Modality;

/// How often each content is trained on. Ridges matter most, but outlines are where fakes show.
const MIX: [(Content, usize); 3] = [(Content::Ridges, 39), (Content::Outline, 9), (Content::Background, 2)];
/// The side of the crops in a sample grid, in cells, where the images are that large.
const PREVIEW_CELLS: usize = 48;
const PREVIEW_COUNT: usize = 6;

/// Relative guides, with the pictures that they were extracted from.
#[derive(Debug)]
pub struct Batch {
    /// A renderer's inputs: `fine`, `coarse` and `noise`.
    pub inputs: [Tensor; 3],
    /// The true pictures, in the range and on the paper of the renderer's.
    pub real: Tensor,
}

/// A square of an example, and the way it is turned.
#[derive(Debug, Clone, Copy)]
struct Crop<'a> {
    example: &'a Example,
    corner: (usize, usize),
    cells: usize,
    mirror: bool,
    upend: bool,
    transpose: bool,
}

/// A source of patches.
#[derive(Debug)]
pub struct Patches {
    pub corpus: Corpus,
    /// For each content that the corpus has: its weight, and its sites with the numbers of their examples.
    pools: Vec<(usize, Vec<(u32, Site)>)>,
    device: Device,
}

impl Patches {
    pub fn new(corpus: Corpus, device: Device) -> Patches {
        let pool = |content| {
            let numbered = (0..).zip(&corpus.examples);
            let sites =
                numbered.flat_map(|(number, example)| example.sites.iter().map(move |&site| (number, site)));
            sites.filter(|(_, site)| site.content == content).collect::<Vec<_>>()
        };
        let pools = MIX.iter().map(|&(content, weight)| (weight, pool(content)));
        Patches { pools: pools.filter(|(_, sites)| !sites.is_empty()).collect(), corpus, device }
    }

    /// Random patches, turned at random. Photos are only mirrored, because their light comes from above.
    pub fn batch(&self, count: usize, random: &mut Random) -> Batch {
        let any_way_up = self.corpus.modality == Modality::Fingerprint;
        let turned = |_| Crop {
            mirror: random.chance(0.5),
            upend: any_way_up && random.chance(0.5),
            transpose: any_way_up && random.chance(0.5),
            ..self.pick(random)
        };
        self.cut(&(0..count).map(turned).collect::<Vec<_>>(), random)
    }

    /// A few larger crops to look at.
    pub fn preview(&self, random: &mut Random) -> Batch {
        let mut crops: Vec<Crop> = (0..PREVIEW_COUNT).map(|_| self.pick(random)).collect();
        let room = crops.iter().flat_map(|crop| [crop.example.cells.0, crop.example.cells.1]);
        let cells = room.fold(PREVIEW_CELLS, usize::min);
        let widen =
            |start: usize, room: usize| start.saturating_sub((cells - PATCH_CELLS) / 2).min(room - cells);
        for crop in &mut crops {
            let ((column, row), (columns, rows)) = (crop.corner, crop.example.cells);
            (crop.corner, crop.cells) = ((widen(column, columns), widen(row, rows)), cells);
        }
        self.cut(&crops, random)
    }

    fn pick(&self, random: &mut Random) -> Crop<'_> {
        let mut tickets = self.pools.iter().flat_map(|(weight, sites)| std::iter::repeat_n(sites, *weight));
        let sites = tickets.nth(random.below(tickets.clone().count())).expect("a corpus has sites");
        let (number, site) = sites[random.below(sites.len())];
        let (example, corner) =
            (&self.corpus.examples[number as usize], (site.column.into(), site.row.into()));
        Crop { example, corner, cells: PATCH_CELLS, mirror: false, upend: false, transpose: false }
    }

    fn cut(&self, crops: &[Crop], random: &mut Random) -> Batch {
        let Corpus { look, modality, .. } = self.corpus;
        let (channels, cells, levels) = (tone_channels(modality), crops[0].cells, look.levels(modality));
        let tensor = |values: &[f32], side: usize| {
            Tensor::from_slice(values)
                .view([crops.len() as i64, -1, side as i64, side as i64])
                .to_device(self.device)
        };
        let gather = |planes: fn(&Example) -> &[HalfPlane], scale: usize, units: &[f32]| {
            let mut values = Vec::with_capacity(crops.len() * units.len() * (cells * scale).pow(2));
            for crop in crops {
                for (plane, unit) in planes(crop.example).iter().zip(units) {
                    crop.append(plane, scale, unit.recip(), &mut values);
                }
            }
            tensor(&values, cells * scale)
        };

        let tone_units = vec![look.tone_unit(modality); channels];
        let fine = gather(|example| &example.fine, CELL, &[look.contrast; FINE_CHANNELS]);
        let coarse =
            gather(|example| &example.coarse, 1, &[&tone_units[..], &[look.contrast, look.grain]].concat());
        let noise = tensor(&random.noise(crops.len() * NOISE_CHANNELS * cells * cells), cells);
        let target = gather(|example| &example.target, CELL, &tone_units);
        let real = (target * f64::from(levels.tone) + f64::from(levels.zero))
            .clamp(-1.0, f64::from(levels.brightest));
        Batch { inputs: [fine, coarse, noise], real }
    }
}

impl Crop<'_> {
    /// Appends its part of a plane that has `scale` values along each cell, times `factor`.
    fn append(&self, plane: &HalfPlane, scale: usize, factor: f32, values: &mut Vec<f32>) {
        let side = self.cells * scale;
        let square = plane.square(self.corner.0 * scale, self.corner.1 * scale, side);
        let flip = |flipped: bool, at: usize| if flipped { side - 1 - at } else { at };
        let (across, down) = if self.transpose { (side, 1) } else { (1, side) };
        for y in 0..side {
            let line = &square.values()[flip(self.upend, y) * down..];
            values.extend((0..side).map(|x| line[flip(self.mirror, x) * across] * factor));
        }
    }
}
