"""A stand-in for a model on loopback, which answers every request after 200 ms."""

import json
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

LATENCY = 0.2
_REPLY = {"choices": [{"finish_reason": "stop", "message": {"content": '{"codes": ["I10"]}'}}]}


class Server(ThreadingHTTPServer):
    request_queue_size = 128
    arrivals: list[float]

    def throughput(self) -> float:
        """Requests a second, from the first arrival to the last reply. Then it starts afresh."""
        times, self.arrivals = self.arrivals, []
        return len(times) / (max(times) + LATENCY - min(times))


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.server.arrivals.append(time.perf_counter())
        time.sleep(LATENCY)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(_REPLY).encode())

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def serving() -> Iterator[Server]:
    with Server(("127.0.0.1", 0), _Handler) as server:
        server.arrivals = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()
