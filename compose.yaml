# A Redis that loses nothing, for an engine that should not run its own:
#   docker compose up -d && export SURF_REDIS_URL=redis://127.0.0.1:6379
services:
  redis:
    image: redis:7.4
    command: redis-server --appendonly yes --appendfsync always --maxmemory-policy noeviction
    restart: unless-stopped
    ports:
      - 127.0.0.1:6379:6379
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  redis:
