//! Clusters of links, and the largest set of them that one placing of the finger explains.

use std::ops::ControlFlow;

use super::links::Link;
use super::web::{MOST_MINUTIAE, lengths_agree};
use super::{Web, angles};

/// The size of NIST's table. The search ends when it is full.
const MOST_CLUSTERS: usize = 2000;

/// One print's part in a cluster.
#[derive(Clone, Copy, Default)]
struct Side {
    centre: [i32; 2],
    /// A bit for each minutia.
    minutiae: [u64; MOST_MINUTIAE.div_ceil(64)],
}

#[derive(Clone, Copy)]
struct Cluster {
    links: u32,
    turn: i32,
    probe: Side,
    gallery: Side,
}

/// The clusters of one comparison.
#[derive(Default)]
pub struct Clusters {
    all: Vec<Cluster>,
    /// Stacked lists of the clusters that could still join a set.
    candidates: Vec<u16>,
}

impl Clusters {
    pub fn clear(&mut self) {
        self.all.clear();
    }

    /// Adds a cluster, and says whether there is room for another.
    pub fn add(&mut self, links: &[Link], probe: &Web, gallery: &Web) -> ControlFlow<()> {
        self.all.push(Cluster {
            links: links.len() as u32,
            turn: angles::mean(links.iter().map(|link| link.turn.into())),
            probe: Side::new(probe, links.iter().map(|link| [link.from.probe, link.to.probe])),
            gallery: Side::new(gallery, links.iter().map(|link| [link.from.gallery, link.to.gallery])),
        });
        if self.all.len() < MOST_CLUSTERS { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }

    /// The most links in any set of clusters that all fit each other.
    pub fn best_total(&mut self) -> u32 {
        self.candidates.clear();
        self.candidates.extend(0..self.all.len() as u16);
        let largest = self.all.iter().map(|cluster| cluster.links).max().unwrap_or(0);
        self.search(0, 0, largest)
    }

    /// Branch and bound: adds each of the candidates from `first` on to a set of `total` links.
    fn search(&mut self, first: usize, total: u32, best: u32) -> u32 {
        let end = self.candidates.len();
        let mut remaining: u32 =
            self.candidates[first..].iter().map(|&at| self.all[usize::from(at)].links).sum();
        let mut best = best.max(total);
        for place in first..end {
            if total + remaining <= best {
                break;
            }
            let cluster = self.all[usize::from(self.candidates[place])];
            for later in place + 1..end {
                let later = self.candidates[later];
                if cluster.fits(&self.all[usize::from(later)]) {
                    self.candidates.push(later);
                }
            }
            best = self.search(end, total + cluster.links, best);
            self.candidates.truncate(end);
            remaining -= cluster.links;
        }
        best
    }
}

impl Cluster {
    /// Whether the two turn alike, share no minutia, and lie the same way to each other in both prints.
    #[inline]
    fn fits(&self, later: &Cluster) -> bool {
        if !angles::agree(self.turn, later.turn)
            || self.probe.overlaps(&later.probe) | self.gallery.overlaps(&later.gallery)
        {
            return false;
        }
        let (in_probe, in_gallery) = (self.probe.way_to(&later.probe), self.gallery.way_to(&later.gallery));
        let squared = |way: [i32; 2]| way.iter().map(|&step| i64::from(step).pow(2)).sum::<i64>() as f32;
        let direction = |[across, up]: [i32; 2]| angles::direction(across, up);
        lengths_agree(squared(in_probe), squared(in_gallery))
            && angles::agree(
                angles::mean([self.turn, later.turn].into_iter()),
                angles::folded(direction(in_probe) - direction(in_gallery)),
            )
    }
}

impl Side {
    /// The centre is that of the edges' first ends alone.
    fn new(web: &Web, edges: impl ExactSizeIterator<Item = [u8; 2]>) -> Side {
        let (mut side, count) = (Side::default(), edges.len() as i32);
        for ends in edges {
            let first = web.minutiae[usize::from(ends[0])];
            side.centre = [side.centre[0] + i32::from(first.x), side.centre[1] + i32::from(first.y)];
            ends.iter().for_each(|end| side.minutiae[usize::from(end / 64)] |= 1 << (end % 64));
        }
        Side { centre: side.centre.map(|sum| sum / count), ..side }
    }

    #[inline]
    fn overlaps(&self, other: &Side) -> bool {
        self.minutiae.iter().zip(other.minutiae).fold(0, |shared, (ours, theirs)| shared | ours & theirs) != 0
    }

    fn way_to(&self, other: &Side) -> [i32; 2] {
        [other.centre[0] - self.centre[0], other.centre[1] - self.centre[1]]
    }
}
