# podsync with its own MongoDB and Redis. First write the four secrets to docker/.env: see docs/deployment.md.
name: podsync

x-confined: &confined
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-logging: &logging
  driver: local # rotates, unlike the default

x-podsync: &podsync
  <<: *confined
  build:
    context: ..
    dockerfile: docker/Dockerfile
  init: true
  tmpfs: ["/tmp:size=64m,mode=1777"]
  restart: unless-stopped
  stop_grace_period: 30s
  logging: *logging
  env_file:
    - path: .env
      required: false
  environment:
    PODSYNC_MONGO_URL: mongodb://podsync:${MONGO_PASSWORD:?set it in docker/.env}@mongo:27017/podsync?authSource=admin
    PODSYNC_REDIS_URL: redis://:${REDIS_PASSWORD:?set it in docker/.env}@redis:6379/0
    PODSYNC_API_TOKEN: ${PODSYNC_API_TOKEN:?set it in docker/.env}
    PODSYNC_ADMIN_TOKEN: ${PODSYNC_ADMIN_TOKEN:?set it in docker/.env}
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}
  healthcheck: &healthcheck
    test: [CMD, podsync-alive]
    interval: 20s
    timeout: 10s
    start_period: 60s

services:
  migrate:
    <<: *podsync
    command: [migrate]
    restart: "no"
    depends_on:
      mongo: {condition: service_healthy}
    healthcheck: {disable: true}

  feeds:
    <<: *podsync
    command: [runworker, --queue=feeds]

  dispatch:
    <<: *podsync
    command: [runworker, --queue=dispatch, --queue=push, --concurrency=6]

  backfill:
    <<: *podsync
    command: [runworker, --queue=backfill, --concurrency=1]

  beat:
    <<: *podsync
    command: [runbeat]

  podping:
    <<: *podsync
    command: [runpodping]

  server:
    <<: *podsync
    command: [runserver, "0.0.0.0:8000"]
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      <<: *healthcheck
      test: [CMD, python, -c, "import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:8000/readyz')"]

  flower:
    <<: *podsync
    command: [runflower, --address=0.0.0.0, --port=5555]
    ports: ["127.0.0.1:5555:5555"]
    healthcheck:
      <<: *healthcheck
      test: [CMD, python, -c, "import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:5555/healthcheck')"]

  mongo:
    image: mongo:8.0
    command: [--quiet, --wiredTigerCacheSizeGB=1]
    restart: unless-stopped
    stop_grace_period: 60s
    logging: *logging
    environment:
      MONGO_INITDB_ROOT_USERNAME: podsync
      MONGO_INITDB_ROOT_PASSWORD: ${MONGO_PASSWORD:?set it in docker/.env}
    volumes: ["mongo:/data/db"]
    healthcheck:
      <<: *healthcheck
      # By name, since the server that makes the first user listens on loopback only.
      test: [CMD, mongosh, --quiet, --host, mongo, --eval, "db.adminCommand('ping')"]

  # It keeps nothing on disk: MongoDB knows what is due.
  redis:
    <<: *confined
    image: redis:8
    user: redis
    restart: unless-stopped
    logging: *logging
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in docker/.env}
    # On standard input, since any user of the host can read a command line.
    command:
      - sh
      - -c
      - |
        exec redis-server - <<END
        port 6379
        save ""
        requirepass "$$REDISCLI_AUTH"
        END
    healthcheck:
      <<: *healthcheck
      test: [CMD-SHELL, "redis-cli -p 6379 ping | grep -q PONG"]

volumes:
  mongo:
