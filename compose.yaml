# A fleet on one machine. docs/fleet.md says what to put in .env.
name: hydra

x-hydra: &hydra
  build: .
  init: true
  restart: unless-stopped
  env_file: .env
  environment:
    HYDRA_DATABASE_URL: postgresql://hydra:${POSTGRES_PASSWORD:?Set it in .env}@postgres/hydra
    HYDRA_REDIS_URL: redis://redis
    HYDRA_SECRET_KEY: ${HYDRA_SECRET_KEY:?Set it in .env}
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }

services:
  web:
    <<: *hydra
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "from urllib.request import urlopen; urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 15s

  worker:
    <<: *hydra
    command: [worker]
    deploy: { replicas: 2 }

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: hydra
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, hydra]
      interval: 2s
      retries: 30

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""] # it holds nothing that must survive
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s
      retries: 30

volumes:
  postgres:
