# Neo4j with its Browser, the demo graph and the service, all on 127.0.0.1. See docs/operating.md.
name: reverie

x-reverie: &reverie
  build: .
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges=true"]

x-neo4j-login: &neo4j-login
  NEO4J_URI: bolt://neo4j:7687
  NEO4J_USERNAME: neo4j
  NEO4J_PASSWORD_FILE: /state/password
  REVERIE_NEO4J_DISK: /state  # an engine keeps its volumes on one disk, so this shows the room in `graphs`

services:
  # Any web page can try a well-known password on a loopback port, so each stack makes its own.
  password:
    <<: *reverie
    command:
      - sh
      - -ec
      - |
        test -s /state/password || python -c 'import secrets; print(secrets.token_hex(16))' > /state/password
        echo "neo4j/$$(cat /state/password)" > /state/neo4j-auth
    volumes:
      - state:/state

  neo4j:
    image: neo4j:5.26.29
    # The image takes every other NEO4J_* variable as a setting. Those of `reverie up` are repeated here.
    environment:
      NEO4J_AUTH_FILE: /state/neo4j-auth
      NEO4J_server_bolt_advertised__address: 127.0.0.1:${REVERIE_BOLT_PORT:-7687}
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_dbms_security_http__static__content__security__policy__header: >-
        default-src 'self'; script-src 'self' 'unsafe-inline' 'unsafe-eval';
        style-src 'self' 'unsafe-inline'; img-src 'self' data:; font-src 'self' data:;
        worker-src 'self' blob:; frame-ancestors 'none';
        connect-src 'self' ws://127.0.0.1:${REVERIE_BOLT_PORT:-7687} ws://localhost:${REVERIE_BOLT_PORT:-7687}
      NEO4J_dbms_security_allow__csv__import__from__file__urls: "false"
      NEO4J_server_bolt_connection__keep__alive: 2s
      NEO4J_server_bolt_connection__keep__alive__probes: "2"
      NEO4J_db_transaction_monitor_check_interval: 200ms
      NEO4J_db_checkpoint_interval_time: 30s
      NEO4J_db_tx__log_preallocate: "false"
      NEO4J_db_tx__log_rotation_size: 32M
      NEO4J_db_tx__log_rotation_retention__policy: keep_none
      NEO4J_server_memory_pagecache_size: 512m
      NEO4J_server_memory_heap_max__size: ${REVERIE_NEO4J_HEAP:-1g}
    ports:
      - 127.0.0.1:${REVERIE_BOLT_PORT:-7687}:7687
      - 127.0.0.1:${REVERIE_BROWSER_PORT:-7474}:7474
    volumes:
      - graphs:/data
      - logs:/logs
      - state:/state:ro
    depends_on:
      password:
        condition: service_completed_successfully
    healthcheck:
      test: [CMD, wget, -q, --spider, --no-proxy, "http://127.0.0.1:7474"]
      interval: 5s
      timeout: 5s
      start_period: 5m
    restart: on-failure
    stop_grace_period: 1m

  # Loads the demo once, and renews an earlier release's if it is untouched. A dropped one stays away.
  # For your own corpus: docker compose run --rm loader reverie load FILE --graph NAME
  loader:
    <<: *reverie
    command: [reverie, load, demo, --offer, /state/demo-was-loaded]
    environment: *neo4j-login
    working_dir: /corpus
    volumes:
      - state:/state
      - type: bind
        source: ${REVERIE_CORPUS:-.}
        target: /corpus
        read_only: true
        bind:
          create_host_path: false
    depends_on:
      neo4j:
        condition: service_healthy

  server:
    <<: *reverie
    # The trusted network is this stack's own; the ports are published on loopback only.
    # They have the same numbers inside as outside, so that the log and the page name the right ones.
    command: >-
      reverie serve --host 0.0.0.0 --trusted-network --writable
      --port ${REVERIE_PORT:-50051} --web-port ${REVERIE_WEB_PORT:-8080}
    environment:
      <<: *neo4j-login
      REVERIE_ADDRESS: 127.0.0.1:${REVERIE_PORT:-50051}
      REVERIE_GRAPH: ${REVERIE_GRAPH:-}
    ports:
      - 127.0.0.1:${REVERIE_PORT:-50051}:${REVERIE_PORT:-50051}
      - 127.0.0.1:${REVERIE_WEB_PORT:-8080}:${REVERIE_WEB_PORT:-8080}
    volumes:
      - state:/state:ro
    depends_on:
      neo4j:
        condition: service_healthy
      loader:
        condition: service_completed_successfully
    healthcheck:
      test: [CMD, reverie, status]
      interval: 10s
      timeout: 15s
      start_period: 5m
    restart: on-failure
    stop_grace_period: 40s  # calls get 30 s to finish

volumes:
  graphs:
  logs:
  state:
