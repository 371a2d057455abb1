"""A small media site on loopback: pages with <video> and <track>, a feed, and HLS."""

import csv
import io
import threading
import time
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from mimetypes import guess_type

import av
import numpy as np

from qc.audio.decode import decode
from qc.rules import Rules
from tests.support import clips
from tests.support.needs import FIXTURES

RATE = 16000


@cache
def samples(take):
    return decode(io.BytesIO(clips.speech(take)), Rules())


def said(take):
    with (FIXTURES / "speech" / "takes.tsv").open() as file:
        return list(csv.DictReader(file, delimiter="\t"))[take - 1]["text"]


def vtt(take):
    return f"WEBVTT\n\n00:00.000 --> 00:{len(samples(take)) / RATE:06.3f}\n{said(take)}\n"


def encoded(pcm, container, codec="aac", pictures=False):
    out = io.BytesIO()
    with av.open(out, "w", format=container) as file:
        sound = file.add_stream(codec, rate=RATE, layout="mono")
        if pictures:
            picture = file.add_stream("mpeg4", rate=1, width=32, height=32)
            frame = av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8))
            file.mux([*picture.encode(frame), *picture.encode(None)])
        frame = av.AudioFrame.from_ndarray(pcm[None], "s16", "mono")
        frame.sample_rate = RATE
        file.mux([*sound.encode(frame), *sound.encode(None)])
    return out.getvalue()


def player(media, captions=None, language="en"):
    track = f'<track kind="captions" srclang="{language}" src="{captions}">' if captions else ""
    return f'<video src="{media}">{track}</video>'


class MediaSite(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.requests = {}, []
        self.refusals = {}  # For a path, the statuses to answer with first.
        self.stalls = set()  # These stop half way, once, until `go_on` is set.
        self.stalled, self.go_on = threading.Event(), threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.go_on.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A client that hangs up is no news."""

    def page(self, name, *players, title="A talk"):
        self.files[f"/{name}.html"] = f"<html><title>{title}</title>{''.join(players)}</html>"
        return f"{self.url}/{name}.html"

    def video(self, name, take, audio=None, language="en", ending="webm", **page):
        self.files[f"/{name}.{ending}"] = audio or clips.speech(take)
        self.files[f"/{name}.vtt"] = vtt(take)
        captions = language and f"/{name}.vtt"
        return self.page(name, player(f"/{name}.{ending}", captions, language), **page)

    def feed(self, name, links):
        items = (f"<item><guid>g{n}</guid><link>{it}</link></item>" for n, it in enumerate(links))
        self.files[f"/{name}.xml"] = f"<rss><channel>{''.join(items)}</channel></rss>"
        return f"{self.url}/{name}.xml"

    def hls(self, name, take):
        stream = encoded(samples(take), "mpegts")
        half = len(stream) // 376 * 188
        head = "#EXTM3U\n#EXT-X-TARGETDURATION:15\n#EXT-X-MEDIA-SEQUENCE:0\n"
        halves = "".join(f"#EXTINF:7,\n{name}{n}.ts\n" for n in (0, 1))
        self.files |= {
            f"/{name}0.ts": stream[:half],
            f"/{name}1.ts": stream[half:],
            f"/{name}.vtt": vtt(take),
            f"/{name}-a.m3u8": f"{head}{halves}#EXT-X-ENDLIST\n",
            f"/{name}-s.m3u8": f"{head}#EXTINF:14,\n{name}.vtt\n#EXT-X-ENDLIST\n",
            f"/{name}.m3u8": "#EXTM3U\n"
            f'#EXT-X-MEDIA:TYPE=SUBTITLES,GROUP-ID="s",NAME="en",LANGUAGE="en",URI="{name}-s.m3u8"\n'
            f'#EXT-X-STREAM-INF:BANDWIDTH=64000,CODECS="mp4a.40.2",SUBTITLES="s"\n{name}-a.m3u8\n',
        }
        return f"{self.url}/{name}.m3u8"

    def asked_for(self, path):
        """The time and the first byte wanted, for each request."""
        return [(at, start) for asked, at, start in self.requests if asked == path]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site, path = self.server, self.path.partition("?")[0]
        start = int(self.headers.get("Range", "=0-").split("=")[1].split("-")[0])
        site.requests.append((path, time.monotonic(), start))
        if site.refusals.get(path) or path not in site.files:
            self.send_response((site.refusals.get(path) or [404]).pop(0))
            self.send_header("Retry-After", "30")
            self.end_headers()
            return
        whole = site.files[path]
        whole = whole.encode() if isinstance(whole, str) else whole
        body = whole[start:]
        self.send_response(206 if start else 200)
        if start:
            self.send_header("Content-Range", f"bytes {start}-{len(whole) - 1}/{len(whole)}")
        self.send_header("Content-Type", guess_type(path)[0] or "application/octet-stream")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if path in site.stalls:
            site.stalls.remove(path)
            self.wfile.write(body[: len(body) // 2])
            site.stalled.set()
            site.go_on.wait(60)
        else:
            self.wfile.write(body)

    def log_message(self, *_):
        pass
