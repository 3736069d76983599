# Put TAUWISE_API_KEYS and REDIS_PASSWORD in a file .env beside this one, then:
#   docker compose up --build --detach --scale worker=4
name: tauwise

x-tauwise: &tauwise
  build: .
  init: true
  restart: unless-stopped
  read_only: true
  # Uploads wait here: 1.25 GiB at most for each server worker, by default.
  tmpfs: ["/tmp:size=3g,mode=1777"]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 65s
  depends_on:
    redis: {condition: service_healthy}

x-redis-url: &redis-url redis://:${REDIS_PASSWORD:?set it to letters and digits}@redis:6379

services:
  api:
    <<: *tauwise
    ports: ["${PUBLISH_ON:-127.0.0.1:8000}:8000"]
    environment:
      TAUWISE_REDIS_URL: *redis-url
      TAUWISE_API_KEYS: ${TAUWISE_API_KEYS:?set it to one or more keys, comma-separated}
      TAUWISE_WORKERS: ${TAUWISE_WORKERS:-2}

  worker:
    <<: *tauwise
    command: [worker]
    environment:
      TAUWISE_REDIS_URL: *redis-url
    # The image's check is for the API; a worker has no port.
    healthcheck: {disable: true}
    deploy: {replicas: 2}

  redis:
    image: redis:7.4-alpine
    restart: unless-stopped
    command:
      - redis-server
      - --requirepass
      - ${REDIS_PASSWORD:?set it to letters and digits}
      # The log of writes carries accepted jobs over a restart.
      - --appendonly
      - "yes"
      # Only keys with a time to live are evicted: cached answers have one, and jobs do not.
      - --maxmemory
      - 512mb
      - --maxmemory-policy
      - volatile-lru
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it to letters and digits}
    volumes: [redis:/data]
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s

volumes:
  redis:
