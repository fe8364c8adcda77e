# The part of buildpack-deps that builds most often use.
ARG BASE
FROM ${BASE}
RUN apt-get update -qq \
  && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
    gcc g++ libc6-dev make patch pkg-config python3 xz-utils bzip2 file libffi-dev libpq-dev libsqlite3-dev libssl-dev zlib1g-dev \
  && apt-get clean && rm -rf /var/lib/apt/lists/*
