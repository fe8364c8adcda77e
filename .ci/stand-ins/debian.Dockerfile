# The test image without its Node, and with what every official toolchain image has.
ARG BASE
FROM ${BASE}
ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
RUN rm -rf /usr/local/bin/* /usr/local/lib/node_modules \
  && apt-get update -qq \
  && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends curl wget netbase tzdata unzip procps \
  && apt-get clean && rm -rf /var/lib/apt/lists/*
CMD ["bash"]
