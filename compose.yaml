# Two servers and three workers on one PostgreSQL. See docs/deploy.md.
x-node: &node
  build: .
  init: true
  restart: unless-stopped
  # Longer than server.drainSeconds.
  stop_grace_period: 30s
  # The provider's key goes here too.
  env_file: .env
  environment:
    DATABASE_URL: postgres://postgres:${POSTGRES_PASSWORD:?Set it in .env}@postgres/reach
    REACH_API_KEY: ${REACH_API_KEY:?Set it in .env}
  configs:
    - { source: reach, target: /srv/reach/reach.yaml }
  volumes:
    - shared:/srv/reach
  depends_on:
    postgres: { condition: service_healthy }

services:
  postgres:
    image: pgvector/pgvector:pg17
    restart: unless-stopped
    environment:
      POSTGRES_DB: reach
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1]
      interval: 2s
      retries: 30

  server:
    <<: *node
    command: [serve, --no-worker, --host, 0.0.0.0]
    ports: ["127.0.0.1:7700-7701:7700"]
    deploy: { replicas: 2 }

  worker:
    <<: *node
    command: [worker, --slots, "200"]
    deploy: { replicas: 3 }

configs:
  # To use your own agents, put `file: ./reach.yaml` here instead.
  reach:
    content: |
      database: $${DATABASE_URL}

volumes:
  postgres:
  shared:
