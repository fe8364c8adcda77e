# Unlike the official image, this has Clippy and rustfmt, which rustup could not download where a stand-in is needed.
ARG BASE
FROM ${BASE}
COPY local /usr/local
ENV RUSTUP_HOME=/usr/local/rustup CARGO_HOME=/usr/local/cargo PATH=/usr/local/cargo/bin:$PATH
RUN cargo --version
