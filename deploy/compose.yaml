# A cluster of three nodes on one machine. docs/installing.md says how to run it.
name: zoneline

x-node: &node
  build: ..
  restart: unless-stopped
  # Longer than the world's shutdown_seconds, so that the last saves land.
  stop_grace_period: 30s
  depends_on:
    postgres: { condition: service_healthy }
    nats: { condition: service_started }
  environment:
    ZONELINE_ADMIN_TOKEN: ${ZONELINE_ADMIN_TOKEN:?the token of the console}
    ZONELINE_DATABASE_URL: postgres://zoneline:${POSTGRES_PASSWORD:?letters and digits}@postgres:5432/zoneline
    ZONELINE_CLUSTER_URL: nats://${NATS_TOKEN:?letters and digits}@nats:4222
  volumes:
    - ${ZONELINE_WORLD:-../config}:/world:ro

services:
  # A node sends clients to the others by the ports that they listen on, so each has its own, and
  # publishes them unchanged. The consoles stay on this machine's loopback.
  a:
    <<: *node
    command: >-
      --config /world --node a --advertise ${ZONELINE_HOST:?the name by which players reach this machine}
      --listen 0.0.0.0:7777 --http 0.0.0.0:7778 --admin 0.0.0.0:7779
    ports: ["7777:7777", "7777:7777/udp", "7778:7778", "127.0.0.1:7779:7779"]
  b:
    <<: *node
    command: >-
      --config /world --node b --advertise ${ZONELINE_HOST}
      --listen 0.0.0.0:7787 --http 0.0.0.0:7788 --admin 0.0.0.0:7779
    ports: ["7787:7787", "7787:7787/udp", "7788:7788", "127.0.0.1:7789:7779"]
  c:
    <<: *node
    command: >-
      --config /world --node c --advertise ${ZONELINE_HOST}
      --listen 0.0.0.0:7797 --http 0.0.0.0:7798 --admin 0.0.0.0:7779
    ports: ["7797:7797", "7797:7797/udp", "7798:7798", "127.0.0.1:7799:7779"]

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: zoneline
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
      POSTGRES_DB: zoneline
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, which the image leaves off until it has made the database.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=zoneline]
      interval: 2s
      start_period: 60s

  # It holds nothing precious, so it has no volume.
  nats:
    image: nats:2.10-alpine
    restart: unless-stopped
    command: --config /etc/nats/zoneline.conf
    configs:
      - { source: nats, target: /etc/nats/zoneline.conf }

configs:
  nats:
    content: |
      listen: "0.0.0.0:4222"
      jetstream { store_dir: "/data" }
      authorization { token: "${NATS_TOKEN}" }

volumes:
  database:
