//! Fingers as people spell them.

use strum::VariantArray;

use crate::types::{Digit, Finger, Hand};

const HANDS: [(Hand, &[&str]); 2] =
    [(Hand::Left, &["left", "l", "lh"]), (Hand::Right, &["right", "r", "rh"])];
const DIGITS: [(Digit, &[&str]); 5] = [
    (Digit::Thumb, &["thumb"]),
    (Digit::Index, &["index", "forefinger"]),
    (Digit::Middle, &["middle"]),
    (Digit::Ring, &["ring"]),
    (Digit::Little, &["little", "pinky", "pinkie"]),
];

/// The runs of letters and the runs of digits in a text, in lower case. `LeftIndex2` has three.
pub fn words(text: &str) -> Vec<String> {
    let characters: Vec<char> = text.chars().collect();
    let joined = |a: &char, b: &char| {
        a.is_ascii_digit() && b.is_ascii_digit()
            || a.is_alphabetic() && b.is_alphabetic() && !(a.is_lowercase() && b.is_uppercase())
    };
    let runs = characters.chunk_by(joined).filter(|run| run[0].is_alphanumeric());
    runs.map(|run| String::from_iter(run).to_lowercase()).collect()
}

fn meaning<T: Copy>(word: &str, table: &[(T, &[&str])]) -> Option<T> {
    table.iter().find(|(_, spellings)| spellings.contains(&word)).map(|&(meaning, _)| meaning)
}

/// The hand and the digit that a word names, as `left`, `ring` and `leftringfinger` do.
fn parts(word: &str) -> (Option<Hand>, Option<Digit>) {
    let hand = |word: &str| meaning(word.strip_suffix("hand").unwrap_or(word), &HANDS);
    let digit =
        |word: &str| meaning(word, &DIGITS).or_else(|| meaning(word.strip_suffix("finger")?, &DIGITS));
    let both = word.char_indices().find_map(|(at, _)| hand(&word[..at]).zip(digit(&word[at..])));
    both.map_or((hand(word), digit(word)), |(hand, digit)| (Some(hand), Some(digit)))
}

/// Whether any word of the text names a hand or a digit.
pub fn speaks_of_fingers(text: &str) -> bool {
    words(text).iter().any(|word| parts(word) != (None, None))
}

/// Whether the text says which digit it means, with or without the hand.
pub fn names_a_digit(text: &str) -> bool {
    finger_in([text, "left"].into_iter()).is_some()
}

/// The finger that some texts name between them. The first text to name a digit decides it. The hand comes
/// from that text too if it can, so that a stray `r` elsewhere counts for nothing. A text that names two
/// hands or two digits decides that the finger is unknown.
pub fn finger_in<'a>(texts: impl Iterator<Item = &'a str>) -> Option<Finger> {
    fn only<T: Copy + PartialEq>(mentions: &[T]) -> Option<T> {
        mentions.first().copied().filter(|first| mentions.iter().all(|other| other == first))
    }
    let mentions = |text| -> (Vec<Hand>, Vec<Digit>) {
        if let Some(finger) = initials(text) {
            return (vec![finger.hand()], vec![finger.digit()]);
        }
        let (hands, digits): (Vec<_>, Vec<_>) = words(text).iter().map(|word| parts(word)).unzip();
        (hands.into_iter().flatten().collect(), digits.into_iter().flatten().collect())
    };
    let texts: Vec<_> = texts.map(mentions).collect();
    let with_digit = texts.iter().find(|(_, digits)| !digits.is_empty())?;
    let with_hand = [with_digit].into_iter().chain(&texts).find(|(hands, _)| !hands.is_empty())?;
    Some(Finger::on(only(&with_hand.0)?, only(&with_digit.1)?))
}

/// The finger that one text names.
pub fn finger_named(text: &str) -> Option<Finger> {
    finger_in(std::iter::once(text))
}

/// The finger of a text that is just two capitals, such as `LI` or `RT`.
fn initials(text: &str) -> Option<Finger> {
    let &[hand, digit] = text.trim().as_bytes() else { return None };
    let hand = [Hand::Right, Hand::Left][b"RL".iter().position(|&initial| initial == hand)?];
    Some(Finger::on(hand, Digit::VARIANTS[b"TIMRL".iter().position(|&initial| initial == digit)?]))
}

/// The finger with that ANSI/NIST position code.
pub fn finger_coded(code: usize) -> Option<Finger> {
    Finger::ALL.get(code.checked_sub(1)?).copied()
}

/// A whole number, also as spreadsheets and data frames write it: `02`, `2.0`, `2,00`.
pub fn whole_number(text: &str) -> Option<usize> {
    let (whole, fraction) = text.trim().split_once(['.', ',']).unwrap_or((text.trim(), ""));
    whole.parse().ok().filter(|_| fraction.bytes().all(|digit| digit == b'0'))
}
