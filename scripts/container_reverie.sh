#!/bin/sh
# The image's `reverie`: the same command, which also takes Neo4j's password from NEO4J_PASSWORD_FILE.
set -eu
if [ -z "${NEO4J_PASSWORD:-}" ] && [ -n "${NEO4J_PASSWORD_FILE:-}" ]; then
    NEO4J_PASSWORD=$(cat "$NEO4J_PASSWORD_FILE")
    export NEO4J_PASSWORD
fi
exec python -P -m reverie_server "$@"
