"""A mirror of Hugging Face's hub on loopback. It serves files by name, and has no listings."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

REPOSITORY = "maker/model"
COMMIT = "c0ffee00" * 5


class FakeHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files = {}
        """From a file's name to its bytes, or to the status with which it is refused."""
        self.missing_status = 404
        self.requests, self.downloads = [], []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        name = self.path.removeprefix(f"/{REPOSITORY}/resolve/main/")
        self.server.requests.append(name)
        found = self.server.files.get(name, self.server.missing_status)
        status, body = (found, b"") if isinstance(found, int) else (200, found)
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", f'"{hashlib.sha256(body).hexdigest()}"')
        self.send_header("X-Repo-Commit", COMMIT)
        self.end_headers()
        if self.command == "GET" and status == 200:
            self.server.downloads.append(name)
            self.wfile.write(body)

    do_GET = do_HEAD

    def log_message(self, *_):
        pass
