# Node's libraries stay in a folder of their own, so that they do not replace Debian's.
ARG BASE
FROM ${BASE}
COPY node /usr/local/lib/node-runtime
COPY program /usr/local/bin/node
COPY npm/node_modules/corepack /usr/local/lib/node_modules/corepack
COPY npm/node_modules/yarn /opt/yarn-v1.22.22
ENV YARN_VERSION=1.22.22
RUN useradd --uid 1000 --user-group --shell /bin/bash --create-home node \
  && cd /usr/local \
  && mv lib/node-runtime/lib/node_modules/npm lib/node_modules/ && mv lib/node-runtime/include/node include/ \
  && ln -s ../lib/node_modules/npm/bin/npm-cli.js bin/npm && ln -s ../lib/node_modules/npm/bin/npx-cli.js bin/npx \
  && ln -s ../lib/node_modules/corepack/dist/corepack.js bin/corepack \
  && ln -s /opt/yarn-v1.22.22/bin/yarn /opt/yarn-v1.22.22/bin/yarnpkg bin/ \
  && npm --version && yarn --version && rm -rf /tmp/* /root/.npm
CMD ["node"]
