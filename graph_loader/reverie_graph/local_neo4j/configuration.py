"""The private server's neo4j.conf."""

LOOPBACK = "127.0.0.1"


def browser_policy(bolt_port: int) -> str:
    """Return the content security policy without which Neo4j Browser calls outside hosts, telemetry or no."""
    return (
        "default-src 'self'; script-src 'self' 'unsafe-inline' 'unsafe-eval'; "
        "style-src 'self' 'unsafe-inline'; img-src 'self' data:; font-src 'self' data:; "
        "worker-src 'self' blob:; frame-ancestors 'none'; "
        f"connect-src 'self' ws://{LOOPBACK}:{bolt_port} ws://localhost:{bolt_port}"
    )


def neo4j_conf(bolt_port: int, browser_port: int) -> str:
    return f"""\
# Reverie rewrites this file before every start.

server.default_listen_address={LOOPBACK}
server.bolt.listen_address={LOOPBACK}:{bolt_port}
server.bolt.advertised_address={LOOPBACK}:{bolt_port}
server.http.listen_address={LOOPBACK}:{browser_port}
server.http.advertised_address={LOOPBACK}:{browser_port}

# Nothing leaves the machine, and no query reads its files.
dbms.usage_report.enabled=false
client.allow_telemetry=false
dbms.security.http_static_content_security_policy_header={browser_policy(bolt_port)}
dbms.security.allow_csv_import_from_file_urls=false

# Drivers notice a hung server within seconds, and queries end soon after their timeouts.
server.bolt.connection_keep_alive=2s
server.bolt.connection_keep_alive_probes=2
db.transaction.monitor.check.interval=200ms

# Frequent checkpoints keep the transaction logs small, and recovery short.
db.checkpoint.interval.time=30s
db.tx_log.preallocate=false
db.tx_log.rotation.size=32M
db.tx_log.rotation.retention_policy=keep_none

server.memory.pagecache.size=512m

# By default, every stop idles for five seconds.
internal.dbms.bolt.netty_server_shutdown_quiet_period=0
"""
