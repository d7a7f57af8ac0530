# A team's Blocktalk, for a proxy on this host to stand in front of. See docs/how-to/deploy.md.
x-blocktalk: &blocktalk
  build: .
  init: true
  restart: unless-stopped
  environment:
    BLOCKTALK_URL: ${BLOCKTALK_URL:?the address that people use}
    BLOCKTALK_SECRET_KEY: ${BLOCKTALK_SECRET_KEY:?50 random characters}
    BLOCKTALK_PROXIES: "1"
    BLOCKTALK_CHAT_URL: ${BLOCKTALK_CHAT_URL:-}
    BLOCKTALK_CHAT_KEY: ${BLOCKTALK_CHAT_KEY:-}
    BLOCKTALK_CHAT_PER_MINUTE: ${BLOCKTALK_CHAT_PER_MINUTE:-}
    BLOCKTALK_CHAT_CONCURRENCY: ${BLOCKTALK_CHAT_CONCURRENCY:-}
    BLOCKTALK_CHAT_TIMEOUT: ${BLOCKTALK_CHAT_TIMEOUT:-}
    BLOCKTALK_REQUESTS_PER_MINUTE: ${BLOCKTALK_REQUESTS_PER_MINUTE:-}
    DATABASE_URL: postgres://blocktalk:${POSTGRES_PASSWORD:?letters and digits}@postgres/blocktalk
    REDIS_URL: redis://redis/0
  volumes: [home:/data]  # only so that backups outlive their container
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_started }

x-web: &web
  <<: *blocktalk
  command: serve --host 0.0.0.0 --no-worker
  healthcheck:
    test: [CMD, python, -c, "from urllib.request import urlopen; urlopen('http://127.0.0.1:8000/healthz')"]
    start_period: 60s

services:
  web-1:
    <<: *web
    ports: ["127.0.0.1:8001:8000"]
  web-2:
    <<: *web
    ports: ["127.0.0.1:8002:8000"]
  worker:
    <<: *blocktalk
    command: worker
    deploy: { replicas: 2 }
  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: blocktalk
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, blocktalk]
      interval: 5s
  redis:
    image: redis:7.2
    restart: unless-stopped
    command: [redis-server, --save, ""]

volumes:
  database:
  home:
