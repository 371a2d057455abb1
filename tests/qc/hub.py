"""A model hub on a loopback port, which speaks as much of the real one's protocol as is used."""

import hashlib
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

FIRST, SECOND = "1" * 40, "2" * 40


class Hub(ThreadingHTTPServer):
    def __init__(self, root):
        super().__init__(("127.0.0.1", 0), Handler)
        self.root = root
        self.newest = FIRST
        self.token = None  # If set, every repository is gated.
        self.error = None  # If set, the status of every answer.
        self.break_after = None  # If set, the next download stops after so many bytes.
        self.resumes = True  # If not, Range is ignored and every download breaks.
        self.starts = []  # The first byte of each download.
        threading.Thread(target=self.serve_forever, args=[0.01]).start()

    def folder(self, repository, commit=FIRST):
        path = self.root / repository / commit
        path.mkdir(parents=True, exist_ok=True)
        return path

    def publish(self, repository, source):
        shutil.copytree(source, self.folder(repository), dirs_exist_ok=True)

    def stop(self):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.answer()

    def do_GET(self):
        hub, body = self.server, self.answer()
        self.wfile.write(body[: hub.break_after])
        if hub.resumes:
            hub.break_after = None

    def answer(self):
        """Send the headers, and return the body."""
        hub = self.server
        repository, _, rest = unquote(self.path[1:]).partition("/resolve/")
        revision, _, name = rest.partition("/")
        commit = hub.newest if revision == "main" else revision
        file = hub.root / repository / commit / name
        if hub.error:
            return self.reply(hub.error, {})
        if hub.token and self.headers["Authorization"] != f"Bearer {hub.token}":
            return self.reply(401, {"X-Error-Code": "GatedRepo"})
        if not file.is_file():
            return self.reply(404, {"X-Error-Code": "EntryNotFound"})
        data = file.read_bytes()
        headers = {"X-Repo-Commit": commit, "ETag": hashlib.sha256(data).hexdigest()}
        start = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").rstrip("-"))
        start *= hub.resumes
        if self.command == "GET":
            hub.starts.append(start)
        if start:
            headers["Content-Range"] = f"bytes {start}-{len(data) - 1}/{len(data)}"
        return self.reply(206 if start else 200, headers, data[start:])

    def reply(self, status, headers, body=b""):
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        return body

    def log_message(self, *_):
        pass
