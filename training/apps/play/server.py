"""A web server that only this machine, and only its own pages, can use."""

import errno
import socket
import threading
import time
import webbrowser
from collections.abc import Sequence
from contextlib import suppress

import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from hearts_env import InputError

LOOPBACK = "127.0.0.1"
_HEADERS = {
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


def guarded_app(routes: Sequence[Route]) -> Starlette:
    # The host check stops DNS rebinding. It allows any port, as an SSH tunnel may change it.
    hosts = Middleware(TrustedHostMiddleware, allowed_hosts=[LOOPBACK, "localhost"])
    own_pages = Middleware(BaseHTTPMiddleware, dispatch=_own_pages)
    return Starlette(routes=routes, middleware=[hosts, own_pages])


def listen(port: int) -> socket.socket:
    """A listening socket; port 0 is any free one."""
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        reason = "is in use" if error.errno == errno.EADDRINUSE else f"is refused ({error})"
        raise InputError(
            f"port {port} {reason}: give another --port, or leave it out to get a free one"
        ) from None


def serve(app: Starlette, listener: socket.socket, open_browser: bool) -> None:
    """Serve until Ctrl-C."""
    address = f"http://{LOOPBACK}:{listener.getsockname()[1]}/"
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none"))
    # Not in the main thread, so that Ctrl-C works even while an agent thinks for ever.
    serving = threading.Thread(target=server.run, args=([listener],), daemon=True)
    serving.start()
    with suppress(KeyboardInterrupt):
        print(f"Open {address} in a browser. Ctrl-C stops the server.", flush=True)
        if open_browser:  # Some browsers keep their caller waiting until they close.
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        while serving.is_alive():
            time.sleep(0.5)
    server.should_exit = True
    serving.join(timeout=2)


async def _own_pages(request: Request, call_next: RequestResponseEndpoint) -> Response:
    headers = request.headers
    own_origin = f"http://{headers['host']}"
    from_elsewhere = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
    # A link to the page, as in a notebook's terminal, shows the other site nothing.
    followed_link = request.url.path == "/" and headers.get("sec-fetch-dest") == "document"
    if headers.get("origin", own_origin) != own_origin or (from_elsewhere and not followed_link):
        return PlainTextResponse("Requests from other sites are refused", 403)
    response = await call_next(request)
    response.headers.update(_HEADERS)
    return response
