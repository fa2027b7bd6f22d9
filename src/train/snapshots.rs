//! A latent run's snapshots and their scores. A GAN's last weights are seldom its best.

use super::TrainError;
use super::checkpoint::Checkpoint;
use super::latent::{Score, Scorer};
use super::run::Run;
use crate::onnx::Card;

/// Scores each of the run's snapshots up to `step` that has no score yet, and returns the best score.
/// So a run that was killed while scoring, or begun without scores, catches up.
pub fn best_score(run: &Run, scorer: &Scorer, step: u64) -> Result<Option<Score>, TrainError> {
    let mut all = run.scores()?;
    let mut comparable = Vec::new();
    for step in run.snapshots()?.into_iter().filter(|&taken| taken <= step) {
        let known = all.iter().find(|score| (score.step, score.images) == (step, scorer.images)).copied();
        comparable.push(match known {
            Some(score) => score,
            None => {
                let score @ Score { fid, kid, diversity, .. } = scorer.score(&run.snapshot(step)?)?;
                tracing::info!("step {step}: FID {fid:.2}, KID {kid:.4}, diversity {diversity:.2}");
                all.push(score);
                run.save_scores(&all)?;
                score
            }
        });
    }
    Ok(comparable.into_iter().min_by(|one, other| one.fid.total_cmp(&other.fid)))
}

/// The snapshot with that score, under the run's present card and with the score on it.
pub fn scored_snapshot(run: &Run, score: Score, card: &Card) -> Result<Checkpoint, TrainError> {
    let Score { step, images, fid, kid, diversity } = score;
    tracing::info!("exporting step {step}, which has the lowest FID");
    let figures = [
        ("training_steps", step as f64),
        ("fid_resnet18", fid),
        ("kid_resnet18", kid),
        ("diversity_resnet18", diversity),
        ("fid_images", images as f64),
    ];
    let mut snapshot = run.snapshot(step)?;
    snapshot.header.card = card.clone();
    snapshot.header.card.figures.extend(figures.map(|(name, value)| (name.into(), value)));
    Ok(snapshot)
}
