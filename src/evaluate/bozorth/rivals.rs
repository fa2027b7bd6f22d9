//! Which minutiae are paired, and the rival pairings that are still to be tried.

use super::links::Pairing;

/// A minutia without a partner.
const SINGLE: u8 = u8::MAX;
/// No more rivalries than this are noted from one start, as every combination of them is tried.
const MOST_RIVALRIES: usize = 10;

/// Each minutia's partner in the other print.
pub struct Partners {
    of_probe: [u8; 256],
    of_gallery: [u8; 256],
}

impl Default for Partners {
    fn default() -> Self {
        Partners { of_probe: [SINGLE; 256], of_gallery: [SINGLE; 256] }
    }
}

impl Partners {
    /// Whether neither minutia has a partner.
    #[inline]
    pub fn are_free(&self, pairing: Pairing) -> bool {
        self.of_probe[usize::from(pairing.probe)] & self.of_gallery[usize::from(pairing.gallery)] == SINGLE
    }

    #[inline]
    pub fn holds(&self, pairing: Pairing) -> bool {
        self.of_probe[usize::from(pairing.probe)] == pairing.gallery
    }

    #[inline]
    pub fn join(&mut self, pairing: Pairing) {
        self.of_probe[usize::from(pairing.probe)] = pairing.gallery;
        self.of_gallery[usize::from(pairing.gallery)] = pairing.probe;
    }

    /// Frees a minutia of the probe, and its partner if it has one.
    #[inline]
    pub fn part(&mut self, probe: u8) {
        let partner = std::mem::replace(&mut self.of_probe[usize::from(probe)], SINGLE);
        self.of_gallery[usize::from(partner)] = SINGLE;
    }
}

/// The pairings that compete for one minutia.
#[derive(Default)]
struct Rivalry {
    /// The minutia's place in [`Rivals::of_minutia`].
    minutia: usize,
    pairings: Vec<Pairing>,
    /// The one being tried.
    chosen: usize,
}

/// The rivalries met from one start, whose choices turn like the wheels of an odometer.
pub struct Rivals {
    /// The last pairing that is noted may open two at once.
    rivalries: [Rivalry; MOST_RIVALRIES + 1],
    count: usize,
    /// The number of each minutia's rivalry: the probe's 256, then the gallery's.
    of_minutia: [Option<u8>; 512],
    /// The number of rivalries whose choices are joined.
    joined: usize,
}

impl Default for Rivals {
    fn default() -> Self {
        Rivals { rivalries: Default::default(), count: 0, of_minutia: [None; 512], joined: 0 }
    }
}

impl Rivals {
    /// Notes a pairing that cannot be made, because one of its minutiae or both are taken.
    #[inline]
    pub fn note(&mut self, wanted: Pairing, partners: &Partners) {
        if self.count >= MOST_RIVALRIES {
            return;
        }
        let (probe, gallery) = (usize::from(wanted.probe), usize::from(wanted.gallery));
        if partners.of_probe[probe] != SINGLE {
            self.enter(probe, Pairing { gallery: partners.of_probe[probe], ..wanted }, wanted);
        }
        if partners.of_gallery[gallery] != SINGLE {
            self.enter(256 + gallery, Pairing { probe: partners.of_gallery[gallery], ..wanted }, wanted);
        }
    }

    fn enter(&mut self, minutia: usize, holder: Pairing, wanted: Pairing) {
        let number = *self.of_minutia[minutia].get_or_insert_with(|| {
            let rivalry = &mut self.rivalries[self.count];
            (rivalry.minutia, rivalry.chosen) = (minutia, 0);
            rivalry.pairings.clear();
            rivalry.pairings.push(holder);
            self.count += 1;
            self.count as u8 - 1
        });
        let pairings = &mut self.rivalries[usize::from(number)].pairings;
        if !pairings.contains(&wanted) {
            pairings.push(wanted);
        }
    }

    /// Joins the next combination of choices that do not clash, in place of the last. After the final one,
    /// it forgets the rivalries and returns false.
    #[inline]
    pub fn join_next(&mut self, partners: &mut Partners) -> bool {
        let rivalries = &mut self.rivalries[..self.count];
        part_all(&rivalries[..self.joined], partners);
        while advance(rivalries) {
            let clash = rivalries.iter().rposition(|rivalry| {
                let pairing = rivalry.pairings[rivalry.chosen];
                let fits = partners.holds(pairing) || partners.are_free(pairing);
                fits.then(|| partners.join(pairing)).is_none()
            });
            let Some(clash) = clash else {
                self.joined = self.count;
                return true;
            };
            part_all(&rivalries[clash + 1..], partners);
        }
        self.forget();
        false
    }

    pub fn forget(&mut self) {
        self.rivalries[..self.count].iter().for_each(|rivalry| self.of_minutia[rivalry.minutia] = None);
        (self.count, self.joined) = (0, 0);
    }
}

/// Turns the last wheel, and carries. Returns false when all are back at their first choice.
fn advance(rivalries: &mut [Rivalry]) -> bool {
    rivalries.iter_mut().rev().any(|rivalry| {
        rivalry.chosen = if rivalry.chosen + 1 < rivalry.pairings.len() { rivalry.chosen + 1 } else { 0 };
        rivalry.chosen > 0
    })
}

/// As in NIST's program, this also parts the pairing that the path started from, if it was a choice.
fn part_all(rivalries: &[Rivalry], partners: &mut Partners) {
    rivalries.iter().for_each(|rivalry| partners.part(rivalry.pairings[rivalry.chosen].probe));
}
