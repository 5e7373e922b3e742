"""What each path serves."""

import json
from pathlib import Path
from typing import Any

from prometheus_client.exposition import choose_encoder
from werkzeug import Request, Response
from werkzeug.exceptions import HTTPException, MethodNotAllowed, NotFound, UnsupportedMediaType

from reverie_server.runtime import metrics
from reverie_server.transport.web.bridge import METHODS, Bridge
from reverie_server.transport.web.gate import Gate

# Not left to `mimetypes`, which on Windows may call a script plain text.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_FILES = {
    f"/{file.name}": file for file in (Path(__file__).parent / "static").iterdir() if file.suffix in _TYPES
}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class App:
    """A WSGI application. `address` is the gRPC service's, for the Python that the page shows."""

    def __init__(self, gate: Gate, bridge: Bridge, address: str) -> None:
        self._gate, self._bridge, self._address = gate, bridge, address

    def __call__(self, environ: dict[str, Any], start_response: Any) -> Any:
        request = Request(environ)
        try:
            self._gate.check(request)
            response = self._call(request) if request.path.startswith("/api/") else self._get(request)
        except HTTPException as refusal:
            response = Response(f"{refusal.description}\n", refusal.code, refusal.get_headers())
            response.mimetype = "text/plain"
        response.headers.update(_HEADERS)
        return response(environ, start_response)

    def _call(self, request: Request) -> Response:
        method = request.path.removeprefix("/api/")
        if method not in METHODS:
            raise NotFound(f"The calls are: {', '.join(METHODS)}.")
        if request.method != "POST":
            raise MethodNotAllowed(["POST"])
        if request.mimetype != "application/json":  # which another site's form cannot send
            raise UnsupportedMediaType("Send application/json.")
        has_gone = request.environ["waitress.client_disconnected"]
        connection = f"{request.remote_addr}:{request.environ['REMOTE_PORT']}"
        body, query = request.get_data(), request.args
        return _json(*self._bridge.answer(method, body, query, connection, lambda: not has_gone()))

    def _get(self, request: Request) -> Response:
        if request.method not in ("GET", "HEAD"):
            raise MethodNotAllowed(["GET", "HEAD"])
        if request.path == "/metrics":
            encode, content_type = choose_encoder(request.headers.get("Accept", ""))
            return Response(encode(metrics.REGISTRY), content_type=content_type)
        if request.path == "/settings.json":
            return _json(200, {"address": self._address})
        if file := _FILES.get("/index.html" if request.path == "/" else request.path):
            return Response(file.read_bytes(), mimetype=_TYPES[file.suffix])
        raise NotFound("There is no such page. The explorer is at /.")


def _json(status: int, body: dict[str, Any]) -> Response:
    return Response(json.dumps(body, separators=(",", ":")), status, mimetype="application/json")
