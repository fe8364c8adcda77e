# What pilot adds to a project's image. pilot supplies the context and the arguments, and builds it with no network.
ARG PROJECT_IMAGE
ARG NODE_IMAGE

FROM ${NODE_IMAGE} AS node

FROM ${PROJECT_IMAGE}
USER 0:0

COPY authorities.pem /opt/pilot/

# Some tools refuse to work for a user who has no name, and the JVM takes the home from /etc/passwd, not from HOME.
# A slim image has no certificate authorities, without which Codex does not start.
RUN ["sh", "-ec", "\
  mkdir -p /pilot/clone /pilot/private /pilot/agent /pilot/home /etc/ssl/certs; \
  chown -R 1000:1000 /pilot; \
  test -s /etc/ssl/certs/ca-certificates.crt || cp /opt/pilot/authorities.pem /etc/ssl/certs/ca-certificates.crt; \
  test ! -f /etc/passwd || sed -i -E 's#^([^:]*:[^:]*:1000:[^:]*:[^:]*):[^:]*#\\1:/pilot/home#' /etc/passwd; \
  grep -qs '^[^:]*:[^:]*:1000:' /etc/passwd || echo 'pilot:x:1000:1000::/pilot/home:/bin/sh' >> /etc/passwd; \
  grep -qs '^[^:]*:[^:]*:1000:' /etc/group || echo 'pilot:x:1000:' >> /etc/group"]

COPY clis /opt/pilot/

# Not on PATH, so the project's commands keep the project's Node.
ARG NODE_PROGRAM
COPY --from=node ${NODE_PROGRAM} /opt/pilot/node

COPY profile.sh /etc/profile.d/pilot.sh
COPY relay /opt/pilot/relay
COPY lint /opt/pilot/lint
COPY bin /opt/pilot/bin

# `setup` is not root, so it installs tools such as pnpm and uv in ~/.local.
ARG TOOLS_PATH
ENV HOME=/pilot/home PATH=${TOOLS_PATH}:/pilot/home/.local/bin:${PATH}
ENV PILOT_PATH=${PATH} PILOT_NODE=/opt/pilot/node
LABEL koryluspilot.kind=sandbox-image
USER 1000:1000
WORKDIR /

# Fails here, with the loader's own words, if this Node needs a library that the image lacks.
RUN ["/opt/pilot/node", "--version"]
