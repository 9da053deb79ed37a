"""The WSGI server, set up so that no client can hold up another."""

import ipaddress
import logging
import socket
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Thread
from time import monotonic
from typing import Any
from urllib.parse import urlsplit
from wsgiref.types import WSGIApplication

import msgspec
import psutil
from waitress import create_server
from waitress.channel import HTTPChannel
from waitress.utilities import RequestEntityTooLarge

from referee._errors import RefereeError
from referee._serve.limits import MAX_UPLOAD, too_large
from referee._text import excerpt

THREADS = 64
# Windows can watch only 512 sockets at once.
_CONNECTIONS = 450 if sys.platform == "win32" else 900
_DISCARDING = 20.0  # seconds
_FORM_ROOM = 2**14  # for the headings of a form, beside its file


class _TooLarge(RequestEntityTooLarge):  # type: ignore[misc]
    def to_response(self, ident: str | None = None) -> tuple[str, list[tuple[str, str]], bytes]:
        body = msgspec.json.encode(too_large().verdict) + b"\n"
        return f"{self.code} {self.reason}", [("Content-Type", "application/json")], body


class _Channel(HTTPChannel):  # type: ignore[misc]
    _is_too_large, _discards_until = False, 0.0

    def __init__(self, server: Any, *arguments: Any, **keywords: Any) -> None:
        """When connections run short, the address that holds the most loses its oldest."""
        waiting = [c for c in server.active_channels.values() if not (c.requests or c.will_close)]
        if len(waiting) >= _CONNECTIONS - 2 * THREADS:
            ((address, _),) = Counter(other.addr[0] for other in waiting).most_common(1)
            next(other for other in waiting if other.addr[0] == address).will_close = True
        super().__init__(server, *arguments, **keywords)

    def send_continue(self) -> None:
        if not self.request.error:  # or the client would send all that has just been refused
            super().send_continue()

    def service(self) -> None:
        if isinstance(self.requests[0].error, RequestEntityTooLarge):
            self.requests[0].error, self._is_too_large = _TooLarge(""), True
        super().service()

    def handle_close(self) -> None:
        """A client that is still sending would see only a reset, and never read its refusal."""
        if not self._is_too_large:
            super().handle_close()
            return
        self._is_too_large = self.will_close = False
        self._discards_until = monotonic() + _DISCARDING
        with suppress(OSError):
            self.socket.shutdown(socket.SHUT_WR)

    def received(self, data: bytes) -> bool:
        if not self._discards_until:
            return bool(super().received(data))
        self.will_close = monotonic() > self._discards_until
        return False


def listen(host: str, port: int) -> socket.socket:
    """A socket on this address. Port 0 is any free one."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, TypeError, UnicodeError) as error:
        reason = str(getattr(error, "strerror", None) or error).partition(" (")[0]
        raise RefereeError(
            f"cannot listen on {excerpt(host)}, port {port}: {reason}; "
            "choose another --port or --host"
        ) from None


def address_of(listener: socket.socket) -> str:
    """The URL at which others find this socket, ending in a slash."""
    host, port = listener.getsockname()[:2]
    if ipaddress.ip_address(host).is_unspecified:
        host = next(_own_addresses(listener.family), "localhost")
    return f"http://{f'[{host}]' if ':' in host else host}{f':{port}' * (port != 80)}/"


def checked_url(url: str) -> str:
    """`--url`, ending in a slash."""
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and not {*"?# "} & {*url}:
            return url.rstrip("/") + "/"
    raise RefereeError(
        f'--url cannot be "{excerpt(url)}"; give an address such as https://dice.example.org'
    )


def _own_addresses(family: socket.AddressFamily) -> Iterator[str]:
    states = psutil.net_if_stats()
    for name, addresses in psutil.net_if_addrs().items():
        for found in addresses if name in states and states[name].isup else ():
            if found.family == family:
                address = ipaddress.ip_address(found.address)
                if not (address.is_loopback or address.is_link_local):
                    yield found.address


@contextmanager
def serving(app: WSGIApplication, listener: socket.socket) -> Iterator[None]:
    """Answer requests in the background."""
    logging.getLogger("waitress").setLevel(logging.CRITICAL)  # its messages quote links
    _allow_more_files()
    server = create_server(
        app,
        sockets=[listener],
        threads=THREADS,
        connection_limit=_CONNECTIONS,
        asyncore_use_poll=True,
        channel_timeout=30,
        cleanup_interval=5,
        recv_bytes=2**16,
        max_request_header_size=2**15,
        max_request_body_size=MAX_UPLOAD + _FORM_ROOM,
        trusted_proxy="::1" if listener.family == socket.AF_INET6 else "127.0.0.1",
        trusted_proxy_headers={"x-forwarded-for"},
        ident="referee",
    )
    server.channel_class = _Channel
    Thread(target=server.run, daemon=True).start()
    try:
        yield
    finally:
        server.trigger.pull_trigger(server.close)


def _allow_more_files() -> None:
    """A connection may hold a socket and two buffers, and the usual limit is 1,024 files."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(OSError, ValueError):
            if 0 <= soft < 4 * _CONNECTIONS:
                wanted = 4 * _CONNECTIONS if hard < 0 else min(hard, 4 * _CONNECTIONS)
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
