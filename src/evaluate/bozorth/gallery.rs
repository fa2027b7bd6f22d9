//! An index of one web, which finds the edges like a given one without looking at the others.

use super::angles::TOLERANCE;
use super::web::{Edge, LONGEST, Web};

const WORD: usize = u64::BITS as usize;

/// The print that many probes are compared with. Making it costs about as much as one comparison.
pub struct Gallery<'a> {
    web: &'a Web,
    /// The edges, shortest first.
    by_rank: Vec<Edge>,
    /// For each squared length, the number of shorter edges.
    shorter: Vec<u16>,
    /// For each of an edge's two angles and each value, a row with a bit for every edge that agrees.
    agreeing: [Vec<u64>; 2],
    /// The length of such a row.
    words: usize,
}

impl<'a> Gallery<'a> {
    /// Indexes a web.
    pub fn new(web: &'a Web) -> Gallery<'a> {
        let mut by_rank = web.edges.clone();
        web.edges.iter().for_each(|edge| by_rank[usize::from(edge.rank)] = *edge);
        let words = by_rank.len() / WORD + 1;
        let (mut shorter, mut agreeing) = (Vec::new(), [vec![0; 360 * words], vec![0; 360 * words]]);
        for (rank, edge) in by_rank.iter().enumerate() {
            shorter.resize(usize::from(edge.squared_length) + 1, edge.rank);
            for (rows, angle) in agreeing.iter_mut().zip(edge.angles) {
                for near in (-TOLERANCE..=TOLERANCE).map(|step| (i32::from(angle) + step).rem_euclid(360)) {
                    rows[near as usize * words + rank / WORD] |= 1 << (rank % WORD);
                }
            }
        }
        shorter.resize(LONGEST as usize + 2, by_rank.len() as u16);
        Gallery { web, by_rank, shorter, agreeing, words }
    }

    pub(super) fn web(&self) -> &Web {
        self.web
    }

    /// Visits the edges that agree with `edge` in length and in both angles, shortest first.
    #[inline]
    pub(super) fn for_each_like(&self, edge: &Edge, mut visit: impl FnMut(&Edge)) {
        let [first, end] = edge.agreeing.map(|length| usize::from(self.shorter[usize::from(length)]));
        let row = |side: usize| &self.agreeing[side][usize::from(edge.angles[side]) * self.words..];
        let (smaller, larger) = (row(0), row(1));
        let mut wanted = u64::MAX << (first % WORD);
        for word in first / WORD..=end / WORD {
            if word == end / WORD {
                wanted &= !(u64::MAX << (end % WORD));
            }
            let mut bits = smaller[word] & larger[word] & std::mem::replace(&mut wanted, u64::MAX);
            while bits != 0 {
                visit(&self.by_rank[word * WORD + bits.trailing_zeros() as usize]);
                bits &= bits - 1;
            }
        }
    }
}
