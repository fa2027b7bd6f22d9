//! The examples at the end of each command's `--help`.

pub const ALL: &str = "\
Examples:
  ridgesmith serve
  ridgesmith generate fingerprints --seed 1 --count 100 --impressions 2 --size 512 --out prints
  ridgesmith generate fingerphotos --seed 1 --count 10 --fingers all --out photos.zip
  ridgesmith enhance my-photos --rescale --out enhanced
  ridgesmith evaluate prints --real my-sensor --out report

Exit codes: 0 on success, 2 for a wrong option, and 1 for any other failure.";

pub const SERVE: &str = "\
Examples:
  ridgesmith serve
  ridgesmith serve --port 9000 --device cuda --models my-models";

pub const GENERATE: &str = "\
Examples:
  # 10,000 people to enrol, in the records that MOSIP takes
  ridgesmith generate fingerprints --count 10000 --size 512 --format iso19794_4 --out people

  # Photos with their masks and true minutiae
  ridgesmith generate fingerphotos --seed 1 --count 50 --fingers all --truth --out photos.zip

  # The same data again
  ridgesmith generate --request people/request.json --out again

  # The fourth of 100 shards
  ridgesmith generate fingerprints --seed 1 --count 1000000 --shard 3/100 --out data/shard-3.zip";

pub const ENHANCE: &str = "\
Examples:
  ridgesmith enhance my-photos --out enhanced

  # For a matcher of contact prints
  ridgesmith enhance my-photos.zip --rescale --mirror --format wsq --out probes";

pub const EVALUATE: &str = "\
Examples:
  ridgesmith evaluate prints --real my-sensor --out report

  # The fourth of 16 shards. When all are done, the same without --shard writes the report
  ridgesmith evaluate big --real my-sensor --out shared --shard 3/16

  # With another matcher
  ridgesmith evaluate prints --real my-sensor --out other --export-pairs
  ridgesmith evaluate prints --real my-sensor --out other --scores scores.csv";

pub const SETUP: &str = "\
Examples:
  ridgesmith setup
  ridgesmith setup --cuda";

pub const MODELS: &str = "\
Examples:
  ridgesmith models
  ridgesmith models --models my-models --json";

pub const OPENAPI: &str = "\
Examples:
  ridgesmith openapi > openapi.json";

pub const COMPLETIONS: &str = "\
Examples:
  ridgesmith completions bash > ~/.local/share/bash-completion/completions/ridgesmith
  ridgesmith completions fish > ~/.config/fish/completions/ridgesmith.fish";
