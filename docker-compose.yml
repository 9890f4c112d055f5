# Put DOMAIN and POSTGRES_PASSWORD in a file named .env, then: docker compose up --detach
name: whowrote

x-whowrote: &whowrote
  build: .
  init: true
  restart: unless-stopped
  volumes:
    - data:/data
  # For WHOWROTE_ENDPOINTS and the keys that it names.
  env_file: .env
  environment:
    WHOWROTE_URL: https://${DOMAIN:?Set DOMAIN in .env to this server's domain name}
    DATABASE_URL: postgres://whowrote@postgres/whowrote
    PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env to a long random text}
    REDIS_URL: redis://redis
    OPENAI_API_KEY: ${OPENAI_API_KEY:-}
    OPENAI_BASE_URL: ${OPENAI_BASE_URL:-}
    HF_TOKEN: ${HF_TOKEN:-}
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_healthy

x-worker-check: &worker-check
  test: ["CMD", "whowrote", "worker", "--check"]
  interval: 60s
  timeout: 30s
  start_period: 60s

services:
  proxy:
    image: caddy:2
    restart: unless-stopped
    ports: ["80:80", "443:443"]
    environment:
      DOMAIN: ${DOMAIN}
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    healthcheck:
      test: ["CMD", "nc", "-z", "127.0.0.1", "443"]
    depends_on:
      web:
        condition: service_healthy

  web:
    <<: *whowrote
    command: ["whowrote", "serve", "--host", "0.0.0.0", "--port", "8000", "--no-worker"]
    healthcheck:
      test: ["CMD", "python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s
      start_period: 60s

  worker:
    <<: *whowrote
    command: ["whowrote", "worker", "--only", "models"]
    healthcheck: *worker-check

  light-worker:
    <<: *whowrote
    command: ["whowrote", "worker", "--only", "light"]
    healthcheck: *worker-check

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: whowrote
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "whowrote"]
      interval: 5s

  redis:
    image: redis:7
    restart: unless-stopped
    command: ["redis-server", "--save", ""]
    healthcheck:
      test: ["CMD", "redis-cli", "ping"]
      interval: 5s

volumes:
  certificates:
  data:
  database:
