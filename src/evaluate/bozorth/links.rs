//! The graph of one comparison. A node pairs a minutia of the probe with one of the gallery, and a link
//! joins two nodes whose edges look alike.

use std::ops::Range;

use super::angles::folded;
use super::{Gallery, Web};

/// The size of NIST's table. The links of the probe's longest edges are the ones that do not fit.
const MOST_LINKS: usize = 19_999;
/// Ends a chain of links.
const NO_LINK: u16 = u16::MAX;

/// The guess that two minutiae, by their numbers, are the same.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Pairing {
    pub probe: u8,
    pub gallery: u8,
}

/// An edge of the probe and an edge of the gallery that look alike.
#[derive(Debug, Clone, Copy, Default)]
pub struct Link {
    /// The end with the lower number in the probe.
    pub from: Pairing,
    pub to: Pairing,
    /// The turn that lays one edge on the other, in degrees.
    pub turn: i16,
    /// The next link with the same `to`.
    next_arriving: u16,
}

/// All links, numbered in the order of `from`, and then of `to`'s minutia in the probe.
#[derive(Default)]
pub struct Links {
    /// As they were found, each with the ranks of its two edges.
    found: Vec<(Link, [u16; 2])>,
    sorted: Vec<Link>,
    /// For each node, the first link that leaves it, and the first that arrives.
    first_leaving: Vec<u16>,
    first_arriving: Vec<u16>,
    gallery_size: usize,
}

impl Links {
    /// Replaces the links with those of another comparison.
    pub fn find(&mut self, probe: &Web, gallery: &Gallery) {
        self.found.clear();
        // NIST's loop stops short of the probe's longest edge.
        for ours in probe.edges.iter().filter(|edge| usize::from(edge.rank) + 1 < probe.edges.len()) {
            gallery.for_each_like(ours, |theirs| {
                let flip = usize::from(ours.reversed != theirs.reversed);
                let end = |end: usize| Pairing { probe: ours.ends[end], gallery: theirs.ends[end ^ flip] };
                let turn = folded((ours.direction - theirs.direction).into()) as i16;
                let link = Link { from: end(0), to: end(1), turn, next_arriving: NO_LINK };
                self.found.push((link, [ours.rank, theirs.rank]));
            });
        }
        if self.found.len() > MOST_LINKS {
            let mut ranks: Vec<_> = self.found.iter().map(|&(_, ranks)| ranks).collect();
            let first_too_many = *ranks.select_nth_unstable(MOST_LINKS).1;
            self.found.retain(|&(_, ranks)| ranks < first_too_many);
        }
        self.sort(probe.minutiae.len(), gallery.web().minutiae.len());
    }

    /// A counting sort by `from`, which keeps the order of the probe's edges within each node.
    fn sort(&mut self, probe_size: usize, gallery_size: usize) {
        self.gallery_size = gallery_size;
        let node = |pairing: Pairing| pairing.node(gallery_size);
        refill(&mut self.first_leaving, probe_size * gallery_size + 1, 0);
        self.found.iter().for_each(|(link, _)| self.first_leaving[node(link.from)] += 1);
        let mut total = 0;
        for count in &mut self.first_leaving {
            total += *count;
            *count = total;
        }
        self.sorted.resize(self.found.len(), Link::default());
        for (link, _) in self.found.iter().rev() {
            let place = &mut self.first_leaving[node(link.from)];
            *place -= 1;
            self.sorted[usize::from(*place)] = *link;
        }
        refill(&mut self.first_arriving, probe_size * gallery_size, NO_LINK);
        for (number, link) in self.sorted.iter_mut().enumerate().rev() {
            link.next_arriving = std::mem::replace(&mut self.first_arriving[node(link.to)], number as u16);
        }
    }

    pub fn all(&self) -> &[Link] {
        &self.sorted
    }

    /// The numbers of the links whose `from` is that pairing.
    #[inline]
    pub fn leaving(&self, pairing: Pairing) -> Range<usize> {
        let node = pairing.node(self.gallery_size);
        self.first_leaving[node].into()..self.first_leaving[node + 1].into()
    }

    /// The links whose `to` is that pairing, in order and with their numbers.
    #[inline]
    pub fn arriving(&self, pairing: Pairing) -> impl Iterator<Item = (usize, &Link)> {
        let mut next = self.first_arriving[pairing.node(self.gallery_size)];
        std::iter::from_fn(move || {
            let (number, link) = (usize::from(next), self.sorted.get(usize::from(next))?);
            next = link.next_arriving;
            Some((number, link))
        })
    }
}

impl Pairing {
    #[inline]
    fn node(self, gallery_size: usize) -> usize {
        usize::from(self.probe) * gallery_size + usize::from(self.gallery)
    }
}

/// Makes a list that many copies of a value, in the memory that it has.
pub fn refill<T: Clone>(list: &mut Vec<T>, length: usize, value: T) {
    list.clear();
    list.resize(length, value);
}
