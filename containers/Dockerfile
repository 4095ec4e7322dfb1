# CPU:  docker build -t karyoflow:0.1.0 containers
# CUDA: docker build -t karyoflow:0.1.0-cuda --build-arg DEVICE=cuda containers
ARG BUILDER=mambaorg/micromamba:2.3.2
ARG BASE=debian:bookworm-slim

FROM ${BUILDER} AS build
ARG DEVICE=cpu
USER root
# pyBigWig has no wheel for this Python, so pip compiles it. The compiler stays out of the final image.
RUN micromamba create --yes --quiet --prefix /opt/compiler --override-channels --channel conda-forge gcc
ENV PATH=$PATH:/opt/compiler/bin
COPY environment.yml requirements.txt /tmp/spec/
# pip's PyTorch comes with CUDA. For the CPU, conda-forge's smaller build takes its place.
RUN case "$DEVICE" in \
        cpu) sed -i '/^torch==/d' /tmp/spec/requirements.txt && torch=pytorch-cpu=2.10.0 ;; \
        cuda) torch= ;; \
        *) echo "DEVICE is cpu or cuda" >&2; exit 1 ;; \
    esac \
    && PIP_NO_CACHE_DIR=1 micromamba create --yes --quiet --prefix /opt/karyoflow \
        --file /tmp/spec/environment.yml $torch \
    && /opt/karyoflow/bin/python -c "import torch; assert bool(torch.version.cuda) == ('$DEVICE' == 'cuda')"

FROM ${BASE}
LABEL org.opencontainers.image.title="karyoflow" \
      org.opencontainers.image.description="The dependencies of the karyoflow pipeline" \
      org.opencontainers.image.licenses="MIT"
COPY --from=build /opt/karyoflow /opt/karyoflow
# Apptainer mounts the user's home, whose packages must not shadow these.
ENV PATH=/opt/karyoflow/bin:$PATH LANG=C.UTF-8 PYTHONNOUSERSITE=1
# Google Batch mounts the GPU's driver in this folder, and leaves it to the image to look there.
ENV LD_LIBRARY_PATH=/usr/local/nvidia/lib64 NVIDIA_DRIVER_CAPABILITIES=compute,utility
