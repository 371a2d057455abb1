# Put BATAO_DOMAIN in .env, beside this file, then: docker compose up --detach --build
name: batao

x-service: &service
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local

x-environment: &environment
  BATAO_URL: https://${BATAO_DOMAIN:?Set BATAO_DOMAIN in .env to a name such as speech.example.org}
  DATABASE_URL: postgresql://batao@%2Frun%2Fpostgresql:5432/batao
  REDIS_URL: redis://redis:6379/0

x-batao: &batao
  <<: *service
  image: batao
  pull_policy: never
  init: true
  cap_drop: [ALL]
  stop_grace_period: 30s
  # Any other setting, such as those for S3, goes in .env.
  env_file:
    - path: .env
      required: false
  volumes:
    - data:/data
    - models:/models
    - backups:/backups
    - database-socket:/run/postgresql

x-worker: &worker
  <<: *batao
  command: [batao, worker]
  networks: [outside, broker]
  depends_on:
    web:  # It migrates the database.
      condition: service_healthy

services:
  proxy:
    <<: *service
    image: caddy:2.11
    command: [caddy, run, --config, /etc/caddy/Caddyfile]
    cap_drop: [ALL]
    cap_add: [NET_BIND_SERVICE]
    ports: ["80:80", "443:443", "443:443/udp"]
    environment:
      BATAO_DOMAIN: ${BATAO_DOMAIN}
      BATAO_UPSTREAM: web:8000
      BATAO_CADDY_OPTIONS: ${BATAO_CADDY_OPTIONS:-}
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    networks: [front]

  web:
    <<: *batao
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      args:
        EXTRAS: ${EXTRAS:-media}
    pull_policy: build
    # Not published: whoever reaches this port is believed to be the proxy.
    command: [batao, serve, --host, 0.0.0.0, --port, "8000", --processes, "${BATAO_WEB_PROCESSES:-2}"]
    environment: *environment
    networks: [front, broker]
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import http.client as h; c = h.HTTPConnection('127.0.0.1:8000'); c.request('GET', '/readyz'); exit(c.getresponse().status != 200)
      interval: 10s
      timeout: 10s
      start_period: 5m
    depends_on:
      postgres:
        condition: service_healthy
      redis:
        condition: service_healthy

  worker:
    <<: *worker
    environment:
      <<: *environment
      BATAO_LANES: fast,slow

  deep-worker:
    <<: *worker
    cpu_shares: 64  # Large models get the time that uploads and credit leave.
    environment:
      <<: *environment
      BATAO_LANES: deep

  postgres:
    <<: *service
    image: postgres:17
    # By default its log quotes the rows and statements that fail.
    command: [postgres, -c, log_error_verbosity=terse, -c, log_min_error_statement=panic]
    # No network, so no password: Batao's containers share its socket.
    network_mode: none
    shm_size: 256m
    stop_grace_period: 1m
    environment:
      POSTGRES_USER: batao
      POSTGRES_HOST_AUTH_METHOD: trust
    volumes:
      - database:/var/lib/postgresql/data
      - database-socket:/run/postgresql
    healthcheck:
      # Over TCP, which the image's first, temporary server does not answer.
      test: [CMD, pg_isready, -h, 127.0.0.1, -p, "5432", -U, batao]
      interval: 5s
      start_period: 1m

  redis:
    <<: *service
    image: redis:7
    # Nothing is saved: the database holds the jobs, and the sweep sends them again.
    command: [redis-server, --save, ""]
    networks: [broker]
    healthcheck:
      test: [CMD, redis-cli, -p, "6379", ping]
      interval: 5s

networks:
  front:
  outside:
  broker:
    internal: true

volumes:
  backups:
  certificates:
  data:
  database:
  database-socket:
  models:
