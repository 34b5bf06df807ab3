# docker buildx build --platform linux/amd64,linux/arm64 --file build/Dockerfile --tag gangway .

# The package is the same for every architecture, so it is built once, without emulation.
FROM --platform=$BUILDPLATFORM node:26-bookworm AS package
WORKDIR /source
COPY . .
RUN npm ci --ignore-scripts --no-audit --no-fund && npm pack --pack-destination /tmp

# This image has the compiler that node-pty needs.
FROM node:26-bookworm AS install
COPY --from=package /tmp/gangway-*.tgz /tmp/
RUN npm install --global --prefix /opt/gangway --allow-scripts=node-pty --no-audit --no-fund /tmp/gangway-*.tgz \
  && node -e "require('/opt/gangway/lib/node_modules/gangway/node_modules/node-pty')"

FROM node:26-bookworm-slim
RUN apt-get update \
  && apt-get install -y --no-install-recommends ca-certificates git iputils-ping procps tini \
  && rm -rf /var/lib/apt/lists/*
COPY --from=install /opt/gangway /opt/gangway
# Open to any user, so that --user can match the owner of a mounted workspace.
RUN ln -s /opt/gangway/bin/gangway /opt/gangway/bin/oac /usr/local/bin/ \
  && mkdir -p /data /workspace && chmod 1777 /data /workspace /home/node
ENV GANGWAY_HOME=/data/gangway HOME=/home/node SHELL=/bin/bash
USER node
WORKDIR /workspace
VOLUME /data
EXPOSE 7777
# tini collects the processes that agents' commands leave behind.
ENTRYPOINT ["tini", "--", "gangway"]
# The container is the sandbox, so commands run unasked.
CMD ["start", "--lan", "--allow-shell", "--sandbox", "off"]
