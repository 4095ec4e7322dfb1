# CPU:  docker build -t karyoflow:0.1.0 containers
# CUDA: docker build -t karyoflow:0.1.0-cuda --build-arg CUDA=12.9 containers
ARG BUILDER=mambaorg/micromamba:2.3.2
ARG BASE=debian:bookworm-slim

FROM ${BUILDER} AS build
ARG CUDA=""
USER root
COPY environment.yml requirements.txt /tmp/spec/
RUN CONDA_OVERRIDE_CUDA="${CUDA}" PIP_NO_CACHE_DIR=1 \
    micromamba create --yes --quiet --prefix /opt/karyoflow --file /tmp/spec/environment.yml

FROM ${BASE}
LABEL org.opencontainers.image.title="karyoflow" \
      org.opencontainers.image.description="The dependencies of the karyoflow pipeline" \
      org.opencontainers.image.licenses="MIT"
COPY --from=build /opt/karyoflow /opt/karyoflow
# Apptainer mounts the user's home, whose packages must not shadow these.
ENV PATH=/opt/karyoflow/bin:$PATH LANG=C.UTF-8 PYTHONNOUSERSITE=1 NVIDIA_DRIVER_CAPABILITIES=compute,utility
