# docker build --target cpu --tag ridgesmith .
# docker build --target cuda --tag ridgesmith:cuda .
#
# docs/operations.md says how to run the images.

FROM rust:1.95-slim-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked --bin ridgesmith

# pip fetches ONNX Runtime here, so that the final images need neither Python nor a network.
FROM debian:bookworm-slim AS fetch-cpu
# Debian removes a package's old versions, so a pinned one would soon fail to install.
# hadolint ignore=DL3008
RUN apt-get update && apt-get install --yes --no-install-recommends python3-pip && rm -rf /var/lib/apt/lists/*
COPY --from=build /source/target/release/ridgesmith /usr/local/bin/
ENV RIDGESMITH_CACHE_DIR=/opt/ridgesmith
RUN ridgesmith setup

FROM fetch-cpu AS fetch-cuda
RUN ridgesmith setup --cuda

FROM debian:bookworm-slim AS base
# hadolint ignore=DL3008
RUN apt-get update && apt-get install --yes --no-install-recommends curl && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --create-home ridgesmith
COPY --from=build /source/target/release/ridgesmith /usr/local/bin/
COPY LICENSE /usr/share/doc/ridgesmith/
# On this address the server starts only with RIDGESMITH_API_KEY or RIDGESMITH_ALLOW_ANONYMOUS.
ENV RIDGESMITH_CACHE_DIR=/opt/ridgesmith RIDGESMITH_HOST=0.0.0.0 RIDGESMITH_PORT=8080
# By number, so that Kubernetes can tell that it is not root.
USER 10001:10001
WORKDIR /home/ridgesmith
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=3s --start-period=60s \
    CMD ["sh", "-c", "curl --fail --silent --noproxy '*' http://127.0.0.1:$RIDGESMITH_PORT/health/ready"]
ENTRYPOINT ["ridgesmith"]
CMD ["serve"]

FROM base AS cuda
COPY --from=fetch-cuda /opt/ridgesmith /opt/ridgesmith
# NVIDIA's container toolkit lends the driver to an image that asks for it.
ENV RIDGESMITH_DEVICE=cuda NVIDIA_VISIBLE_DEVICES=all NVIDIA_DRIVER_CAPABILITIES=compute,utility

FROM base AS cpu
COPY --from=fetch-cpu /opt/ridgesmith /opt/ridgesmith
ENV RIDGESMITH_DEVICE=cpu
