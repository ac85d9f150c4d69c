"""Runs the site in one process until it is interrupted."""

import logging
import signal
import sys
from collections.abc import Callable

from waitress import create_server

from grader.errors import Refusal
from grader.intake.limits import NOTEBOOK_BYTES
from grader.web.app import create_app
from grader.web.background import MAX_WAITING, BackgroundGrader


def run(worker: BackgroundGrader, host: str, port: int, announce: Callable[[str], None]) -> None:
    """Serve the site until it is interrupted. `announce` is given its address once it listens."""
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a queue is normal at a deadline
    try:
        server = create_server(
            create_app(worker),
            host=host,
            port=port,
            threads=2 * MAX_WAITING,
            connection_limit=400,
            asyncore_use_poll=True,
            max_request_body_size=NOTEBOOK_BYTES,  # below this, the site refuses in its own words
            trusted_proxy="127.0.0.1",
            trusted_proxy_headers={"x-forwarded-proto"},
        )
    except (OSError, ValueError) as error:
        raise Refusal(f"Cannot listen on {host}:{port} ({error}). Try another --port.") from error
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # waitress then stops as on Ctrl+C
    port = getattr(server, "effective_port", port)  # port 0 asks for any that is free
    with worker:
        announce(f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}")
        server.run()
