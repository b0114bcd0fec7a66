# docs/production.md explains this file, and what to put in the .env beside it.
name: dragoman

x-settings: &settings
  DATABASE_URL: postgresql://dragoman:${POSTGRES_PASSWORD:?set it in .env}@postgres/dragoman
  REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis/0
  DRAGOMAN_SECRET_KEY: ${DRAGOMAN_SECRET_KEY:?set it in .env}
  DRAGOMAN_URL: https://${DRAGOMAN_DOMAIN:?set it in .env}
  # These are passed on if they are set.
  DRAGOMAN_METRICS_TOKEN:
  DRAGOMAN_ENCODERS:
  DRAGOMAN_CHECKPOINT_SECONDS:
  STORAGE_URL:
  AWS_ACCESS_KEY_ID:
  AWS_SECRET_ACCESS_KEY:
  AWS_DEFAULT_REGION:
  AWS_ENDPOINT_URL:

x-service: &service
  restart: unless-stopped
  logging: {driver: local}  # which rotates

x-dragoman: &dragoman
  <<: *service
  build: {context: .., dockerfile: docker/Dockerfile}
  environment: *settings
  volumes: [data:/data, models:/models]
  init: true
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]

x-worker: &worker
  <<: *dragoman
  depends_on:
    web: {condition: service_healthy}
  healthcheck:
    test: [CMD, dragoman, manage, check_workers]
    interval: 30s
    timeout: 20s
    start_period: 90s

services:
  postgres:
    <<: *service
    image: postgres:17
    command: [-c, shared_buffers=1GB, -c, max_connections=200, -c, log_min_error_statement=panic,
              -c, log_error_verbosity=terse]  # or a failed statement's text would be logged
    environment:
      POSTGRES_USER: dragoman
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: [database:/var/lib/postgresql/data]
    shm_size: 1g
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, dragoman]
      interval: 5s

  redis:
    <<: *service
    image: redis:7
    # Its messages only wake workers, so none need be kept.
    command: [--save, "", --requirepass, "${REDIS_PASSWORD:?set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s

  web:
    <<: *dragoman
    command: [web, --host, 0.0.0.0, --port, "8000"]
    environment:
      <<: *settings
      FORWARDED_ALLOW_IPS: "*"  # it publishes no port, so only the proxy reaches it
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_started}
    healthcheck:
      test: [CMD, python, -c, "from urllib.request import urlopen; urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s
      timeout: 15s
      start_period: 5m  # an upgrade may be migrating

  fast-worker:
    <<: *worker
    command: [worker, --queues, "files,encode,fast,exports,parse"]

  # It leaves its jobs to the GPU worker for as long as that one answers.
  slow-worker:
    <<: *worker
    command: [worker, --queues, slow]

  gpu-worker:
    <<: *worker
    profiles: [gpu]
    build: {context: .., dockerfile: docker/Dockerfile, args: {TORCH: cu130}}
    command: [worker, --queues, slow]
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: all, capabilities: [gpu]}]

  proxy:
    <<: *service
    image: caddy:2
    ports: ["80:80", "443:443"]
    environment:
      DRAGOMAN_DOMAIN: ${DRAGOMAN_DOMAIN:?set it in .env}
    volumes: [./Caddyfile:/etc/caddy/Caddyfile:ro, certificates:/data]
    depends_on:
      web: {condition: service_healthy}
    healthcheck:
      test: [CMD, wget, -q, --spider, "http://127.0.0.1:2019/config/"]
      interval: 10s

volumes:
  database:
  data:
  models:
  certificates:
