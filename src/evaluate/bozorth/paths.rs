//! Following links from each start, as far as the pairings stay one to one.

use std::ops::ControlFlow;

use super::angles;
use super::links::{Link, Links, Pairing, refill};
use super::rivals::{Partners, Rivals};

/// The size of NIST's queue, and the score that it gives when the queue is full.
pub const LONGEST_QUEUE: usize = 4000;
/// The fewest links that make a cluster.
const SHORTEST_CLUSTER: usize = 3;
/// The place in the queue that NIST's program uses to mean "not in it".
const UNQUEUED: usize = 1000;

// A link's stamp is one of these, or the number of the last cluster that took it.
const UNTOUCHED: i32 = 0;
const TRIED: i32 = -1;

/// A path outgrew [`LONGEST_QUEUE`].
pub struct Overflow;

/// The state of the search.
#[derive(Default)]
pub struct Paths {
    partners: Partners,
    rivals: Rivals,
    stamps: Vec<i32>,
    /// The stamp of the path being followed.
    stamp: i32,
    /// Its links' numbers, each with the stamp that it had before.
    taken: Vec<(usize, i32)>,
    /// Its pairings, whose links are followed in turn.
    queue: Vec<Pairing>,
    /// Whether each minutia of the probe is in the queue.
    queued: Vec<bool>,
    cluster: Vec<Link>,
}

impl Paths {
    /// Hands each cluster to `keep`, until that has had enough.
    pub fn follow(
        &mut self,
        links: &Links,
        mut keep: impl FnMut(&[Link]) -> ControlFlow<()>,
    ) -> Result<(), Overflow> {
        (self.partners, self.stamp) = (Partners::default(), 1);
        self.rivals.forget();
        refill(&mut self.stamps, links.all().len(), UNTOUCHED);
        refill(&mut self.queued, usize::from(u8::MAX), false);
        for start in 0..links.all().len().saturating_sub(1) {
            if self.stamps[start] != UNTOUCHED {
                continue;
            }
            let origin = links.all()[start].from;
            self.partners.join(origin);
            loop {
                self.grow(links, start)?;
                if self.settle(links.all()) && keep(&self.cluster).is_break() {
                    return Ok(());
                }
                if !self.rivals.join_next(&mut self.partners) {
                    break;
                }
            }
            self.partners.part(origin.probe);
        }
        Ok(())
    }

    /// Takes every link that can be reached from link `start` without going back to earlier ones.
    fn grow(&mut self, links: &Links, start: usize) -> Result<(), Overflow> {
        let origin = links.all()[start].from;
        self.taken.clear();
        refill(&mut self.queue, 1, origin);
        let later = links.leaving(origin).end;
        (start..later).for_each(|number| self.offer(number, links.all()[number].to));
        let mut next = 1;
        while let Some(&pairing) = self.queue.get(next) {
            for (number, link) in links.arriving(pairing) {
                if number >= later && link.from.probe != origin.probe && link.from.gallery != origin.gallery {
                    self.offer(number, link.from);
                }
            }
            links.leaving(pairing).for_each(|number| self.offer(number, links.all()[number].to));
            next += 1;
        }
        for pairing in &self.queue[1..] {
            self.partners.part(pairing.probe);
            self.queued[usize::from(pairing.probe)] = false;
        }
        if self.queue.len() > LONGEST_QUEUE { Err(Overflow) } else { Ok(()) }
    }

    /// Takes a link that leads to `pairing`, unless that clashes with the path's pairings.
    #[inline(always)]
    fn offer(&mut self, number: usize, pairing: Pairing) {
        if self.partners.holds(pairing) {
            // NIST's program means to ask whether the minutia is in the queue, and looks up the link's number.
            if self.take(number) && self.queued.get(number) != Some(&true) {
                self.enqueue(pairing);
            }
        } else if self.partners.are_free(pairing) {
            self.take(number);
            self.partners.join(pairing);
            self.enqueue(pairing);
        } else {
            self.rivals.note(pairing, &self.partners);
        }
    }

    /// Returns whether the link is new to the path.
    #[inline(always)]
    fn take(&mut self, number: usize) -> bool {
        let before = std::mem::replace(&mut self.stamps[number], self.stamp);
        if before != self.stamp {
            self.taken.push((number, before));
        }
        before != self.stamp
    }

    #[inline(always)]
    fn enqueue(&mut self, pairing: Pairing) {
        self.queued[usize::from(pairing.probe)] = self.queue.len() != UNQUEUED;
        self.queue.push(pairing);
    }

    /// Drops the links that turn unlike the rest, and returns whether a cluster is left. Dropped links keep
    /// their stamp, as in NIST's program, even where the next path then bears the same one.
    fn settle(&mut self, links: &[Link]) -> bool {
        if self.taken.len() >= SHORTEST_CLUSTER {
            let turn = |&(number, _): &(usize, i32)| i32::from(links[number].turn);
            let mean = angles::mean(self.taken.iter().map(turn));
            self.taken.retain(|taken| angles::agree(turn(taken), mean));
        }
        if self.taken.len() < SHORTEST_CLUSTER {
            for &(number, before) in &self.taken {
                self.stamps[number] = if before == UNTOUCHED { TRIED } else { before };
            }
            return false;
        }
        self.stamp += 1;
        self.cluster.clear();
        self.cluster.extend(self.taken.iter().map(|&(number, _)| links[number]));
        true
    }
}
