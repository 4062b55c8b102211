"""The auction over HTTP, on the loopback address."""

import json
import re
import traceback
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from auction import Auction, Refusal

import lutc

# A bid, and a part, take under a quarter of this.
MOST_BYTES = 256 * 1024

TYPES = {
    ".css": "text/css",
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript",
    ".json": "application/json",
    ".wasm": "application/wasm",
}
BINARY = "application/octet-stream"
POLICY = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; frame-ancestors 'none'"


class Site(ThreadingHTTPServer):
    """`client` is the folder of the npm package's scripts, and `folder` the server's own."""

    auction: Auction

    def __init__(self, port: int, folder: Path, client: Path) -> None:
        super().__init__(("127.0.0.1", port), Handler)
        self.hosts = [f"{name}:{self.server_port}" for name in ("127.0.0.1", "localhost")]
        pages = Path(__file__).with_name("pages")
        # No path is ever built from a request.
        self.files = {
            "/": pages / "bid.html",
            "/holder": pages / "holder.html",
            **{f"/{name}": folder / name for name in ("interface.json", "public.key")},
            **{f"/{each.name}": each for each in pages.iterdir() if each.suffix in (".js", ".css")},
            **{f"/lutc/{each.name}": each for each in client.iterdir() if each.suffix in TYPES},
        }


class Rejection(Exception):
    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.status = status


class Handler(BaseHTTPRequestHandler):
    server: Site
    timeout = 30

    def do_GET(self) -> None:
        try:
            self._require_own_page()
            reply = self._get() if self.command == "GET" else self._post()
        except Rejection as error:
            self._refuse(error.status, str(error))
        except (Refusal, lutc.Error) as error:
            # lutc names a file by its temporary path, which means nothing to the sender.
            self._refuse(HTTPStatus.BAD_REQUEST, re.sub(r"(?<!\S)/[^\s:,;]+", "a file", str(error)))
        except (ConnectionError, TimeoutError):
            pass
        except Exception:
            traceback.print_exc()
            self._refuse(HTTPStatus.INTERNAL_SERVER_ERROR, "the server failed; its log says why")
        else:
            self._send(HTTPStatus.OK, *reply)

    do_POST = do_GET

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """The pages ask for the status every few seconds, which would fill the log."""

    def _require_own_page(self) -> None:
        """Any site that a user visits can make their browser send requests here."""
        host = self.headers.get("Host")
        origin = self.headers.get("Origin", f"http://{host}")
        if host not in self.server.hosts or origin != f"http://{host}":
            raise Rejection(HTTPStatus.FORBIDDEN, "only the auction's own pages may ask")

    def _get(self) -> tuple[str, bytes]:
        path = urlsplit(self.path).path
        if path == "/status":
            return self._status()
        if path == "/result":
            return BINARY, self.server.auction.result()
        if file := self.server.files.get(path):
            return TYPES.get(file.suffix, BINARY), file.read_bytes()
        raise Rejection(HTTPStatus.NOT_FOUND, "there is no such page")

    def _post(self) -> tuple[str, bytes]:
        url, body, auction = urlsplit(self.path), self._body(), self.server.auction
        match url.path:
            case "/bids":
                auction.bid(parse_qs(url.query).get("name", [""])[0], body)
            case "/close":
                auction.close()
            case "/parts":
                auction.add_part(body)
            case _:
                raise Rejection(HTTPStatus.NOT_FOUND, "there is no such page")
        return self._status()

    def _body(self) -> bytes:
        length = self.headers.get("Content-Length", "")
        if not re.fullmatch(r"[0-9]{1,20}", length):
            raise Rejection(HTTPStatus.LENGTH_REQUIRED, "a request must state its length")
        if int(length) > MOST_BYTES:
            raise Rejection(
                HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
                f"the request has {length} bytes, but the limit is {MOST_BYTES}",
            )
        return self.rfile.read(int(length))

    def _status(self) -> tuple[str, bytes]:
        return TYPES[".json"], json.dumps(self.server.auction.status()).encode()

    def _refuse(self, status: HTTPStatus, message: str) -> None:
        self._send(status, "text/plain; charset=utf-8", message.encode())

    def _send(self, status: HTTPStatus, type: str, body: bytes) -> None:
        self.send_response(status)
        self.send_header("Content-Type", type)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Content-Security-Policy", POLICY)
        self.send_header("X-Content-Type-Options", "nosniff")
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(body)
