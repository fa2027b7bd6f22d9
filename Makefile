# make train          builds target/release/ridgesmith-train
# make train CUDA=1   the same, with the NVIDIA libraries that training on a GPU needs
# make test           runs every test
# make lint           checks formatting and lints
# make bench          measures the product beside its peers, on an idle Linux machine
# make gpu-check      checks serving, training and speed on an NVIDIA GPU
#
# Each takes libtorch from $LIBTORCH, and fetches it into the user's cache if that is not set.
# The server needs none of this: `cargo run --release -- serve`.

PYTHON ?= python3
XDG_CACHE_HOME ?= $(HOME)/.cache
RIDGESMITH_CACHE_DIR ?= $(XDG_CACHE_HOME)/ridgesmith

# One profile and one set of features, so that no target recompiles for another.
BUILD := --release --locked --features train
TORCH_VERSION := $(shell sed -n 's/^torch==//p' requirements/libtorch.txt)
WITH_CUDA := $(filter 1,$(CUDA))
WHEELS := $(RIDGESMITH_CACHE_DIR)/libtorch-$(TORCH_VERSION)-$(shell uname -m)$(if $(WITH_CUDA),-cuda)

.PHONY: train test lint bench gpu-check bench-tools libtorch

train: libtorch
	cargo build $(BUILD) --bin ridgesmith-train

test: libtorch
	cargo test $(BUILD)

lint: libtorch
	cargo fmt --check
	cargo clippy $(BUILD) --all-targets -- --deny warnings

MEASURE := PATH="$(CURDIR)/target/release:$$PATH" ORT_DISABLE_TELEMETRY=1 target/bench-tools/bin/python -B

bench: bench-tools
	$(MEASURE) benches/run.py $(TABLES)

gpu-check:
	$(MAKE) bench-tools CUDA=1
	target/release/ridgesmith setup --cuda
	$(MEASURE) benches/gpu_check.py

# The server is built last and without the trainer's feature, as users build it.
bench-tools: train
	cargo build --release --locked
	$(PYTHON) -m venv target/bench-tools
	target/bench-tools/bin/pip install --quiet --disable-pip-version-check --requirement requirements/bench.txt

# Only the wheels' C++ libraries are used, so the local Python may be any. Their folder appears by one
# rename: if it exists, it is complete.
libtorch:
ifndef LIBTORCH
	@test -d "$(WHEELS)" || { \
	  echo "Fetching libtorch $(TORCH_VERSION) with pip into $(WHEELS)" && \
	  $(PYTHON) -m pip install --disable-pip-version-check --no-compile --no-user --upgrade \
	    --only-binary=:all: --python-version 3.12 $(if $(WITH_CUDA),,--no-deps) \
	    --requirement requirements/libtorch.txt --target "$(WHEELS).partial" && \
	  mv "$(WHEELS).partial" "$(WHEELS)"; }

export LIBTORCH := $(WHEELS)/torch
endif
