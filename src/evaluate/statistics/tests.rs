use super::*;
use crate::imaging::Random;

/// That many strangers' scores as expected, with a tail that thins more slowly than an exponential one. As
/// with real prints, 1% reach 18, 0.01% reach 32, and the highest of ten million is about 55.
fn strangers(pairs: f64, stretch: f64, planted: &[f64]) -> Survival {
    let rarity = |score: u32| ((f64::from(score) / stretch - 6.0).max(0.0) / 2.3).powf(0.91);
    let reaching = |score| (pairs * (-rarity(score)).exp()).round() as u64;
    let counts = (0..300).map(|score| (f64::from(score), reaching(score) - reaching(score + 1)));
    let counts = counts.filter(|&(_, count)| count > 0).chain(planted.iter().map(|&score| (score, 1)));
    let counts: Vec<_> = counts.map(|(score, count)| (score, Count::ungrouped(count))).collect();
    Survival::new(counts.into_iter()).unwrap()
}

#[test]
fn the_alarm_stays_above_chance_and_below_a_true_match_at_any_size() {
    for (pairs, stretch) in
        [1e2, 1e4, 1e6, 1e7, 1e9].into_iter().flat_map(|pairs| [(pairs, 1.0), (pairs, 1.4)])
    {
        let alarm = |planted| {
            alarm_score(&strangers(pairs, stretch, planted), &[&minex_strangers()], Some(50.0)).unwrap()
        };
        let once_in_thirty_sets = strangers(30.0 * pairs, stretch, &[]).highest();
        assert!(
            (once_in_thirty_sets..1.4 * once_in_thirty_sets.max(50.0)).contains(&alarm(&[])),
            "{pairs} {stretch} {}",
            alarm(&[])
        );
        assert!(alarm(&[200.0, 300.0, 499.0]) < alarm(&[]) + 0.5);
    }
}

#[test]
fn an_unknown_scale_needs_enough_strangers_and_shrugs_off_duplicates() {
    assert_eq!(alarm_score(&strangers(500.0, 1.0, &[]), &[], None), None);
    let duplicates: Vec<f64> = (400..415).map(f64::from).collect();
    let alarm = |real| alarm_score(&strangers(1e5, 1.0, &[]), &[&strangers(1e6, 1.0, real)], None).unwrap();
    assert!(alarm(&duplicates) < 1.1 * alarm(&[]));
}

#[test]
fn independent_trials_get_wilsons_interval() {
    // From scipy.stats.binomtest(k, 100).proportion_ci(method="wilson").
    for (count, low, high) in [(10, 5.523, 17.437), (0, 0.0, 3.699), (100, 96.301, 100.0)] {
        let rate = Rate::of(Count::ungrouped(count), Count::ungrouped(100));
        assert!((rate.low - low).abs() < 0.01 && (rate.high - high).abs() < 0.01, "{rate:?}");
    }
}

#[test]
fn intervals_hold_the_truth_when_some_people_match_everyone() {
    let (mut random, mut covered, mut binomial) = (Random::new("wolves", &[]), 0, 0);
    for _ in 0..200 {
        let proneness: Vec<f32> = (0..100).map(|_| 0.4 * random.unit()).collect();
        let mut scores = Scores::default();
        for (first, second) in (0..100).flat_map(|first| (0..first).map(move |second| (first, second))) {
            let accepted = random.chance(proneness[first] * proneness[second] * 4.0);
            scores.add(accepted.into(), [first as u32, second as u32]);
        }
        let rate = scores.survival().unwrap().accepted(1.0);
        let naive = Rate::of(Count::ungrouped(rate.count), Count::ungrouped(4950));
        covered += u32::from((rate.low..rate.high).contains(&16.0));
        binomial += u32::from((naive.low..naive.high).contains(&16.0));
    }
    assert!((180..200).contains(&covered) && binomial < 120, "{covered} {binomial}");
}

#[test]
fn a_threshold_lets_through_no_more_than_its_share() {
    let mut scores = Scores::default();
    (0..3000).for_each(|score| scores.add(f64::from(score) / 4.0, [0, 1]));
    let scores = scores.survival().unwrap();
    assert_eq!([0.001, 0.0].map(|share| scores.reaching(scores.threshold(share)).all), [3, 0]);
    assert_eq!(minex_strangers().threshold(0.01), 18.0);
}
