import subprocess

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from reverie import Client, InvalidArgument, Unauthenticated, Unavailable
from reverie_server.cli import main
from rigs.servers import reverie, serve
from tests.support.tools import program

TOKEN = "a-token-for-these-tests"


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    cert, key = (tmp_path_factory.mktemp("tls") / name for name in ("cert.pem", "key.pem"))
    request = "req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(
        [program("openssl"), *request.split(), "-out", cert, "-keyout", key], check=True, capture_output=True
    )
    return cert, key


@pytest.mark.parametrize("host", ["0.0.0.0", "::", ""])
def test_another_address_needs_both_a_token_and_tls(host, certificate, monkeypatch, capsys):
    tls = ["--tls-cert", str(certificate[0]), "--tls-key", str(certificate[1])]
    for token, flags in (("", []), (TOKEN, []), ("", tls)):
        monkeypatch.setenv("REVERIE_TOKEN", token)
        assert main(["serve", "--host", host, *flags]) == 1
        message = capsys.readouterr().err
        assert "--trusted-network" in message and TOKEN not in message


def test_the_client_keeps_a_token_off_an_open_network():
    with pytest.raises(InvalidArgument, match="TLS"):
        Client("reverie.invalid:50051", token=TOKEN)  # refused before any look-up or connection


def test_a_token_and_tls_guard_every_call_but_health(neo4j, service, certificate, tmp_path):
    cert, key = certificate
    flags = "--tls-cert", cert, "--tls-key", key, "--no-warm"
    with serve(neo4j.settings, tmp_path, *flags, env={"REVERIE_TOKEN": TOKEN}) as server:
        env = {"REVERIE_TOKEN": TOKEN, "REVERIE_TLS": str(cert), "REVERIE_ADDRESS": server.address}
        assert "keyboard" in reverie("imagine", "mouse", "--graph", "demo", env=env).stdout
        for token in ("", TOKEN + "x"):
            with server.client(tls=cert, token=token) as stranger:
                with pytest.raises(Unauthenticated):
                    stranger.graphs()
                with pytest.raises(Unauthenticated):
                    stranger.imagine_many(["mouse"], graph="demo")
        with server.client(token=TOKEN) as plain, pytest.raises(Unavailable):
            plain.graphs()
        with grpc.secure_channel(server.address, grpc.ssl_channel_credentials(cert.read_bytes())) as channel:
            health = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(), 5)
        assert health.status == health.SERVING
    assert TOKEN not in server.log.read_text()
