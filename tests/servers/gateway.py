"""A load balancer in front of the real Trino, which is in trouble now and then."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from harness.connect import web


@contextmanager
def before(trino, statuses):
    """Each request gets the next status. It reaches Trino, unless that is 503."""

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            status, body = next(statuses), b""
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            server.answered.append((self.command, status))
            if status != 503:
                # Trino writes the links that the client follows with the request's own `Host`.
                got = web.session().request(
                    self.command, trino + self.path, headers=dict(self.headers), data=sent
                )
                if status == 200:
                    status, body = got.status_code, got.content
            self.send_response(status)
            self.send_header("Content-Length", len(body))
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_POST = do_DELETE = answer

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.answered = f"http://127.0.0.1:{server.server_port}", []
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()
