FROM node:26-trixie-slim AS build
WORKDIR /opt/agent-reach
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM node:26-trixie-slim
# bubblewrap is the process sandbox, and `reach backup` runs pg_dump.
RUN apt-get update \
  && apt-get install --yes --no-install-recommends bubblewrap ca-certificates postgresql-client \
  && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/agent-reach/package.json /opt/agent-reach/
COPY --from=build /opt/agent-reach/node_modules /opt/agent-reach/node_modules
COPY --from=build /opt/agent-reach/dist /opt/agent-reach/dist
COPY --from=build /opt/agent-reach/evals /opt/agent-reach/evals
RUN chmod +x /opt/agent-reach/dist/cli/main.js \
  && ln -s /opt/agent-reach/dist/cli/main.js /usr/local/bin/reach \
  && install -d -o node -g node /srv/reach

# reach.yaml, the data folder and the workspaces are all here.
WORKDIR /srv/reach
VOLUME /srv/reach
USER node
EXPOSE 7700
ENTRYPOINT ["reach"]
CMD ["serve", "--host", "0.0.0.0"]
