//! The figures in plain words.

use serde::Serialize;

use super::lookalikes::Excess;
use super::words::{count, counted, interval, list, number, percent};
use super::{Lookalikes, Measure, Measured, Realism, SetReport, Yardstick};
use crate::evaluate::statistics::significant;

/// Pairs that surely match this many times as often as real strangers are worth a caution, or a failure.
/// Real sets differ among themselves by up to about 1.6.
const NOTABLE_EXCESS: f64 = 2.0;
const FAILING_EXCESS: f64 = 3.0;
/// An equal error rate, in percent, that is next to guessing.
const GUESSING: f64 = 40.0;

/// How one question came out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// Nothing is wrong.
    Pass,
    /// Something deserves a look, or the check covered only part.
    Caution,
    /// Something is wrong.
    Fail,
    /// It could not be checked.
    NotMeasured,
}

/// The answer to one question.
#[derive(Debug, Clone, Serialize)]
pub struct Finding {
    /// How it came out.
    pub status: Status,
    /// The answer in a few words.
    pub title: &'static str,
    /// The evidence, in a few sentences.
    pub detail: String,
}

/// The answers.
#[derive(Debug, Clone, Serialize)]
pub struct Verdict {
    /// Whether a synthetic image shows a real finger.
    pub privacy: Finding,
    /// Whether different synthetic fingers are as different as real ones.
    pub variety: Finding,
    /// Whether single images measure like real ones.
    pub realism: Finding,
    /// Whether images of one finger match.
    pub matching: Finding,
}

impl Verdict {
    pub(super) fn of(
        synthetic: &SetReport,
        real: Option<&SetReport>,
        privacy: &Measured<Lookalikes>,
        variety: &Measured<Lookalikes>,
        realism: &Realism,
        imported: bool,
    ) -> Verdict {
        // The sets whose templates bear on the scores. Another matcher makes its own.
        let matched = |real| Vec::from_iter([synthetic].into_iter().chain(real).filter(|_| !imported));
        Verdict {
            privacy: privacy.get().map_or_else(
                |why| unmeasured("Privacy not checked", why),
                |figures| judge_privacy(figures, &matched(real)),
            ),
            variety: variety.get().map_or_else(
                |why| unmeasured("Variety not checked", why),
                |figures| judge_variety(figures, synthetic, &matched(None)),
            ),
            realism: judge_realism(realism),
            matching: judge_matching(synthetic, real),
        }
    }

    /// Each question's name and answer, the gravest question first.
    pub fn findings(&self) -> [(&'static str, &Finding); 4] {
        [
            ("privacy", &self.privacy),
            ("variety", &self.variety),
            ("realism", &self.realism),
            ("matching", &self.matching),
        ]
    }
}

fn finding(status: Status, title: &'static str, sentences: impl IntoIterator<Item = String>) -> Finding {
    Finding { status, title, detail: Vec::from_iter(sentences).join(" ") }
}

fn unmeasured(title: &'static str, reason: &str) -> Finding {
    let (first, rest) = reason.split_at_checked(1).unwrap_or(("", reason));
    finding(Status::NotMeasured, title, [format!("{}{rest}.", first.to_uppercase())])
}

fn judge_privacy(figures: &Lookalikes, sets: &[&SetReport]) -> Finding {
    if figures.flagged_images > 0 {
        let leaks = format!("A real finger shows in {}.", counted(figures.flagged_images, "synthetic image"));
        return finding(Status::Fail, "A real finger has leaked", [leaks, worst_match(figures)]);
    }
    if let Some(reason) = why_unjudged(figures, sets) {
        return unmeasured("Privacy cannot be judged", &reason);
    }
    let failed: usize = sets.iter().map(|set| set.without_template).sum();
    let unmatched = (failed > 0).then(|| {
        format!("{} without a template could only be checked for exact copies.", counted(failed, "image"))
    });
    let evidence = [coverage(figures, "of a synthetic and a real image"), worst_match(figures)]
        .into_iter()
        .chain(unmatched);
    if least_excess(figures) > NOTABLE_EXCESS {
        let excess = figures.excess.first().map(|excess| how_often("They", excess));
        finding(Status::Caution, "No leak found, but close to the real set", evidence.chain(excess))
    } else if figures.scores.pairs < figures.possible_pairs {
        let risk = "A leak may hide among the pairs that were not scored.".into();
        finding(Status::Caution, "No leak among the pairs scored", evidence.chain([risk]))
    } else {
        finding(Status::Pass, "No real finger found", evidence)
    }
}

fn judge_variety(figures: &Lookalikes, set: &SetReport, matched: &[&SetReport]) -> Finding {
    let excess = figures.excess.first().map(|excess| how_often("Different people", excess));
    let unlabelled =
        (set.people as usize == set.images).then(|| "Every image was taken for a different person.".into());
    if figures.flagged_images > 0 {
        let (flagged, images) = (count(figures.flagged_images), count(set.images));
        let repeats = format!("{flagged} of {images} images match an image that should be another finger.");
        return finding(
            Status::Fail,
            "Lacks variety",
            [repeats, worst_match(figures)].into_iter().chain(unlabelled),
        );
    }
    if let Some(reason) = why_unjudged(figures, matched) {
        return unmeasured("Variety cannot be judged", &reason);
    }
    let (status, title) = match figures.excess.first() {
        None => (Status::Caution, "No finger is repeated, and no real rate to compare with"),
        Some(_) if least_excess(figures) > FAILING_EXCESS => (Status::Fail, "Lacks variety"),
        Some(excess) if excess.at_least > NOTABLE_EXCESS => {
            (Status::Caution, "Less varied than real fingers")
        }
        Some(excess) if excess.accepts.observed.high > FAILING_EXCESS * excess.accepts.expected.high => {
            (Status::Caution, "No finger is repeated, but more pairs are needed")
        }
        Some(_) => (Status::Pass, "As varied as real fingers"),
    };
    finding(
        status,
        title,
        excess.into_iter().chain([coverage(figures, "of different people"), worst_match(figures)]),
    )
}

/// The excess over the most lenient yardstick, since a real set of small prints seldom matches by chance.
fn least_excess(figures: &Lookalikes) -> f64 {
    figures.excess.iter().map(|excess| excess.at_least).reduce(f64::min).unwrap_or(0.0)
}

fn why_unjudged(figures: &Lookalikes, sets: &[&SetReport]) -> Option<String> {
    let blank = sets.iter().find(|set| 2 * set.without_template > set.images).map(|set| {
        let (failed, images) = (count(set.without_template), count(set.images));
        format!("{failed} of {images} {} images give no template, so low scores prove nothing", set.role)
    });
    let too_few = "there are too few pairs of strangers to tell what chance can score with this matcher";
    let silent = (2 * figures.images_scoring_zero > figures.images_scored)
        .then(|| "most synthetic images score 0 against everything, which proves nothing".into());
    blank.or(silent).or_else(|| figures.alarm_score.is_none().then(|| too_few.into()))
}

fn coverage(figures: &Lookalikes, kind: &str) -> String {
    match (figures.scores.pairs, figures.possible_pairs) {
        (scored, possible) if scored < possible => {
            format!("{} of the {} pairs {kind} were scored.", count(scored), count(possible))
        }
        (scored, _) => format!("Every pair {kind} was scored, {} in all.", count(scored)),
    }
}

fn worst_match(figures: &Lookalikes) -> String {
    let worst = &figures.closest[0];
    let (score, alarm) =
        (number(worst.score.unwrap_or_default()), number(figures.alarm_score.unwrap_or_default()));
    match (worst.same_pixels, worst.flagged) {
        (true, _) => format!("{:?} has the same pixels as {:?}.", worst.image, worst.closest),
        (_, true) => format!(
            "{:?} scores {score} against {:?}, where chance stays below {alarm}.",
            worst.image, worst.closest
        ),
        _ => format!("The highest score is {score}; from {alarm} it would count as the same finger."),
    }
}

fn how_often(who: &str, Excess { yardstick, accepts, factor, .. }: &Excess) -> String {
    let source = if *yardstick == Yardstick::Real { "the real set" } else { "NIST's MINEX prints" };
    let (observed, expected) = (percent(accepts.observed.percent), percent(accepts.expected.percent));
    let (factor, threshold) = (significant(*factor, 2), number(accepts.threshold));
    format!(
        "{who} match {factor} times as often as strangers in {source}: {observed} against {expected} reach {threshold}."
    )
}

fn judge_realism(realism: &Realism) -> Finding {
    // The counts of each type follow from the area, the density and the share.
    let judged = || realism.measures.range(..Measure::Endings).filter(|(_, compared)| compared.gap.is_some());
    let differences = judged().filter(|(_, compared)| compared.differs).filter_map(|(measure, compared)| {
        let [ours, real] = [compared.synthetic.get().ok()?, compared.real.as_ref()?.get().ok()?]
            .map(|spread| number(spread.mean));
        Some(format!("{} ({ours} against {real})", measure.describe().0))
    });
    match (Vec::from_iter(differences), judged().count()) {
        (_, 0) => {
            unmeasured("Realism not compared", "it takes a real set, and images with ridges in both sets")
        }
        (differences, measures) if differences.is_empty() => {
            let sentence = format!(
                "None of {} surely differs by over half a standard deviation.",
                counted(measures, "measure")
            );
            finding(Status::Pass, "Measures like the real set", [sentence])
        }
        (differences, _) => finding(
            Status::Caution,
            "Differs from the real set",
            [format!("The synthetic set differs in {}.", list(&differences))],
        ),
    }
}

fn judge_matching(synthetic: &SetReport, real: Option<&SetReport>) -> Finding {
    let eer = match synthetic.verification.get() {
        Ok(verification) => verification.eer,
        Err(reason) => return unmeasured("Matching not measured", reason),
    };
    let real = real.and_then(|real| real.verification.get().ok()).map(|verification| verification.eer);
    let (status, title) = match real {
        _ if eer.percent > GUESSING => (Status::Caution, "Images of one finger hardly match"),
        Some(real) if eer.high < real.low => (Status::Caution, "Easier to match than the real set"),
        Some(real) if eer.low > real.high => (Status::Caution, "Harder to match than the real set"),
        Some(_) => (Status::Pass, "Not clearly easier or harder than the real set"),
        None => (Status::Pass, "Images of one finger match"),
    };
    let own = format!("The equal error rate is {} ({}).", percent(eer.percent), interval(&eer));
    let real = real.map(|real| format!("The real set's is {} ({}).", percent(real.percent), interval(&real)));
    let advice = (eer.percent > GUESSING)
        .then(|| "Check the labels and the resolution, and that a higher score means more alike.".into());
    finding(status, title, [own].into_iter().chain(real).chain(advice))
}
