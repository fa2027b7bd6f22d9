//! Which pairs are compared.
//!
//! Images are cut into blocks of whole people, and a tile is all pairs of two blocks, so that each image's
//! tables serve a hundred comparisons and only two blocks' are in memory. If there are too many pairs, the
//! people are shuffled and each block meets only the next few: every image then has about as many partners.

use std::ops::Range;

use super::tally::{Relation, Sides};
use crate::evaluate::collection::Identity;
use crate::evaluate::shuffle_key;

/// A block ends with the first person who brings it to this many images.
const BLOCK: usize = 128;
/// A person with more images than this is cut up, and their pieces meet as often as other blocks do.
const LARGEST_PERSON: usize = 1024;

/// The pairs between two blocks, which are places in the plan's two orders.
#[derive(Debug)]
pub struct Tile {
    probes: Range<usize>,
    gallery: Range<usize>,
    /// If not, only pairs of one person are compared.
    with_strangers: bool,
    /// The number that are compared.
    pub pairs: u64,
}

/// The tiles of one comparison.
pub struct Plan<'a> {
    pub sides: Sides<'a>,
    pub tiles: Vec<Tile>,
    probes: Vec<u32>,
    gallery: Vec<u32>,
}

impl<'a> Plan<'a> {
    /// All pairs of one person, and pairs of strangers until there are `most` or a tile's worth more.
    pub fn new(sides: Sides<'a>, most: u64) -> Plan<'a> {
        let shuffled = sides.possible_strangers() > most;
        let (probes, probe_blocks) = blocks(sides.probes(), shuffled);
        let (gallery, gallery_blocks) = blocks(sides.gallery(), shuffled);
        let mut plan = Plan { sides, tiles: Vec::new(), probes, gallery };
        let (count, mut strangers) = (gallery_blocks.len(), 0);
        for (step, first) in
            (0..count).flat_map(|step| (0..probe_blocks.len()).map(move |first| (step, first)))
        {
            let second = (first + step) % count;
            let (first, second) = match sides {
                Sides::Across(..) => (first, second),
                // From half way round, two blocks have met already.
                Sides::Within(_) if 2 * step > count || 2 * step == count && second < first => continue,
                Sides::Within(_) => (first.min(second), first.max(second)),
            };
            let with_strangers = strangers < most;
            if !with_strangers && (step > 0 || matches!(sides, Sides::Across(..))) {
                break;
            }
            let (probes, gallery) = (probe_blocks[first].clone(), gallery_blocks[second].clone());
            let mut tile = Tile { probes, gallery, with_strangers, pairs: 0 };
            let [pairs, of_strangers] = plan.count(&tile);
            (tile.pairs, strangers) = (pairs, strangers + of_strangers);
            plan.tiles.push(tile);
        }
        plan
    }

    /// The number of a tile's pairs, and of those that are of strangers.
    fn count(&self, tile: &Tile) -> [u64; 2] {
        if let Sides::Across(..) = self.sides {
            return [(tile.probes.len() * tile.gallery.len()) as u64; 2];
        }
        let are_strangers = self.pairs(tile).map(|pair| self.sides.relation(pair) == Relation::Strangers);
        are_strangers.fold([0, 0], |[all, strangers], are| [all + 1, strangers + u64::from(are)])
    }

    pub fn order(&self) -> [&[u32]; 2] {
        [&self.probes, &self.gallery]
    }

    pub fn probes(&self, tile: &Tile) -> &[u32] {
        &self.probes[tile.probes.clone()]
    }

    /// Each gallery image of a tile, with the probes that it meets and their places in [`probes`](Self::probes).
    pub fn rows(&self, tile: &Tile) -> impl Iterator<Item = (u32, impl Iterator<Item = (usize, u32)>)> {
        let is_triangle = matches!(self.sides, Sides::Within(_)) && tile.probes == tile.gallery;
        self.gallery[tile.gallery.clone()].iter().enumerate().map(move |(row, &image)| {
            let probes = self.probes(tile).iter().copied().enumerate().take(if is_triangle {
                row
            } else {
                usize::MAX
            });
            let wanted = move |&(_, probe): &(usize, u32)| match self.sides.relation([probe, image]) {
                Relation::SameSitting => false,
                Relation::Strangers => tile.with_strangers,
                Relation::Mated | Relation::SamePerson => true,
            };
            (image, probes.filter(wanted))
        })
    }

    /// A tile's pairs, as the numbers of the probe and of the gallery image.
    pub fn pairs(&self, tile: &Tile) -> impl Iterator<Item = [u32; 2]> {
        self.rows(tile).flat_map(|(image, probes)| probes.map(move |(_, probe)| [probe, image]))
    }
}

/// The images person by person, and the blocks that they fall into.
fn blocks(identities: &[Identity], shuffled: bool) -> (Vec<u32>, Vec<Range<usize>>) {
    let identity = |image: &u32| identities[*image as usize];
    let mut order: Vec<u32> = (0..identities.len() as u32).collect();
    order.sort_by_cached_key(|image| {
        let Identity { person, finger, .. } = identity(image);
        (shuffled.then(|| shuffle_key(0, person)), person, finger)
    });
    let mut blocks: Vec<Range<usize>> = Vec::new();
    let people = order.chunk_by(|a, b| identity(a).person == identity(b).person);
    for images in people.flat_map(|images| images.chunks(LARGEST_PERSON)) {
        let end = blocks.last().map_or(0, |block| block.end);
        match blocks.last_mut() {
            Some(block) if block.len() < BLOCK => block.end += images.len(),
            _ => blocks.push(end..end + images.len()),
        }
    }
    (order, blocks)
}
