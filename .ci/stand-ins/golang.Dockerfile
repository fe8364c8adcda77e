# conda-forge's Go defaults to conda's own C compiler, so go.env names Debian's.
ARG BASE
FROM ${BASE}
COPY go /usr/local/go
ENV GOTOOLCHAIN=local GOPATH=/go PATH=/go/bin:/usr/local/go/bin:$PATH
RUN printf 'CC=gcc\nCXX=g++\nCGO_ENABLED=1\n' >> /usr/local/go/go.env \
  && mkdir -p /go/src /go/bin && chmod -R 1777 /go && go version
WORKDIR /go
