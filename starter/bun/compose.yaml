# The game on several processes, with Postgres behind them and Caddy in front.
#
#   (umask 077; printf 'DOMAIN=game.example.com\nPOSTGRES_PASSWORD=%s\n' "$(openssl rand -hex 24)" > .env)
#   docker compose up --detach --wait
#
# From then on, deploy with: sh deploy.sh

x-service: &service
  restart: unless-stopped
  # The default driver keeps a log until the disk is full.
  logging: { driver: local }

x-game: &game
  <<: *service
  build: .
  environment:
    DATABASE_URL: postgres://rollroom@postgres/rollroom
    # Outside the URL, where a password may have any character.
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?Put a long random POSTGRES_PASSWORD in .env}
    # Caddy. Only it can reach a process, so no one else can claim a player's address.
    PROXIES: 1
  depends_on:
    postgres: { condition: service_healthy }
  healthcheck:
    test: ["CMD", "bun", "-e", "process.exit(+!(await fetch('http://127.0.0.1:8787/ready')).ok)"]
    interval: 2s
    timeout: 2s
    start_period: 60s
  # Time to hand every room over. Past it a process is killed, and its players lose a moment of play.
  stop_grace_period: 30s

services:
  # A process uses one core. To add one, add a line here and its address to UPSTREAMS.
  game-1: *game
  game-2: *game
  game-3: *game

  caddy:
    <<: *service
    image: caddy:2
    environment:
      DOMAIN: ${DOMAIN:?Put the DOMAIN of the game in .env, or http://localhost to try it}
      UPSTREAMS: game-1:8787 game-2:8787 game-3:8787
    # Not IPv6, which Docker would pass on from one address, for all players to share its limits.
    ports: ["0.0.0.0:80:80", "0.0.0.0:443:443"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data

  # It publishes no port: it has every seat's secret, and those that the processes show each other.
  postgres:
    <<: *service
    image: postgres:17
    environment:
      POSTGRES_USER: rollroom
      POSTGRES_PASSWORD: *password
    healthcheck:
      # By TCP, which the server that sets up a new volume does not answer.
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "rollroom"]
      interval: 2s
      start_period: 60s
    stop_grace_period: 60s
    volumes:
      - rooms:/var/lib/postgresql/data

volumes:
  certificates:
  rooms:
