//! Which class a finger gets.

use super::Person;
use crate::imaging::Random;
use crate::types::{Digit, Finger, Hand, Pattern};

/// Arches and whorls among Galton's 500 people, in percent, by finger code. The rest are loops.
const GALTON: [(f32, f32); 10] = [
    (3.0, 44.0),
    (17.0, 30.0),
    (7.0, 15.0),
    (2.0, 45.0),
    (1.0, 13.0),
    (5.0, 30.0),
    (17.0, 28.0),
    (8.0, 16.0),
    (3.0, 31.0),
    (2.0, 8.0),
];
/// Plain arches are 3.7% of all fingers, and tented ones 2.9%.
const TENTED_SHARE: f32 = 2.9 / (3.7 + 2.9);
/// Loops open towards the little finger, but for this share on the index...
const RADIAL_ON_INDEX: f32 = 0.39;
/// ...and these few on the others.
const RADIAL_ELSEWHERE: f32 = 0.015;
/// How often a finger follows its owner's leaning towards arches or whorls, as classes run in a hand.
const KINSHIP: f32 = 0.5;

/// Draws a class at its natural frequency for that finger.
pub fn draw(person: &Person, finger: Finger) -> Pattern {
    let mut random = person.random("pattern", finger);
    let leaning = Random::new("leaning", &[person.seed.get()]).unit();
    let rank = 100.0 * if random.chance(KINSHIP) { leaning } else { random.unit() };
    let (arches, whorls) = GALTON[finger as usize];
    if rank < arches {
        return if random.chance(TENTED_SHARE) { Pattern::TentedArch } else { Pattern::Arch };
    }
    if rank >= 100.0 - whorls {
        return Pattern::Whorl;
    }
    let radial =
        random.chance(if finger.digit() == Digit::Index { RADIAL_ON_INDEX } else { RADIAL_ELSEWHERE });
    // In a print, the right hand's little finger is on the right.
    if (finger.hand() == Hand::Right) != radial { Pattern::RightLoop } else { Pattern::LeftLoop }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn percent(fingers: &[Finger], pattern: Pattern) -> f32 {
        let people = (0..3000).map(|seed| Person::new(seed.into()));
        let hits =
            people.map(|person| fingers.iter().filter(|&&finger| draw(&person, finger) == pattern).count());
        hits.sum::<usize>() as f32 / (30 * fingers.len()) as f32
    }

    #[test]
    fn classes_come_at_the_published_overall_frequencies() {
        use Pattern::*;
        for (pattern, published) in
            [(Arch, 3.7), (TentedArch, 2.9), (LeftLoop, 33.8), (RightLoop, 31.7), (Whorl, 27.9)]
        {
            assert!((percent(Finger::ALL, pattern) - published).abs() < 2.5, "{pattern}");
        }
    }

    #[test]
    fn loops_mirror_between_the_hands() {
        assert!(percent(&[Finger::RightLittle], Pattern::RightLoop) > 80.0);
        assert!(percent(&[Finger::LeftLittle], Pattern::LeftLoop) > 80.0);
        assert!((percent(&[Finger::RightIndex], Pattern::LeftLoop) - 0.39 * 53.0).abs() < 2.5);
    }
}
