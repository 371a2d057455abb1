"""Speaks TLS to phones, and relays their bytes, unread, to a waitress listener on loopback.

The certificate is self-signed. It is kept, so that each phone shows its warning only once.
"""

import asyncio
import socket
import ssl
import tempfile
import threading
from asyncio import StreamReader, StreamWriter
from collections.abc import Iterable
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

LIFETIME = timedelta(days=365)  # iOS refuses more than 825 days.
RENEW_WITHIN = timedelta(days=30)
SLOW_CLOCKS = timedelta(days=2)
BLOCK_BYTES = 64 * 1024


def certificate_for(addresses: list[str], folder: Path) -> Path:
    """Return the file with the certificate and its key, renewed if it no longer serves."""
    path, now = folder / "lan-certificate.pem", datetime.now(UTC)
    names = [x509.IPAddress(ip_address(address)) for address in addresses]
    if not _is_reusable(path, names, now):
        # A temporary file is readable by its owner only.
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as partial:
            partial.write(_self_signed(names, now))
        Path(partial.name).replace(path)
    return path


def fingerprint(path: Path) -> str:
    """Return the certificate's SHA-256, as a browser shows it."""
    certificate = x509.load_pem_x509_certificate(path.read_bytes())
    return certificate.fingerprint(hashes.SHA256()).hex(":").upper()


class TlsFront:
    """A TLS listener that relays each connection to a plain one, and remembers whose it is."""

    def __init__(self, certificate: Path) -> None:
        self.tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        self.tls.load_cert_chain(certificate)
        # A phone's address, by the port that relays it. No header carries it, so none can forge
        # it. An entry outlives its connection, as a request can; the port's next use replaces it.
        self.phones: dict[int, str] = {}

    def wrap(self, application: WSGIApplication) -> WSGIApplication:
        """Return the application, told who is really asking, with its cookies kept to HTTPS."""

        def relayed(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
            def start(status: str, headers: list[tuple[str, str]], exc_info: Any = None) -> Any:
                secured = [(n, f"{v}; Secure" if n == "Set-Cookie" else v) for n, v in headers]
                return start_response(status, secured, exc_info)

            phone = self.phones.get(int(environ["REMOTE_PORT"]), environ["REMOTE_ADDR"])
            environ.update({"REMOTE_ADDR": phone, "REMOTE_HOST": phone, "wsgi.url_scheme": "https"})
            return application(environ, start)

        return relayed

    def start(self, listener: socket.socket, inner_port: int) -> None:
        """Start relaying on a thread, for as long as the process lives."""
        serving = self._serve(listener, inner_port)
        threading.Thread(target=asyncio.run, args=[serving], name="tls-front", daemon=True).start()

    async def _serve(self, listener: socket.socket, inner_port: int) -> None:
        async def relay(from_phone: StreamReader, to_phone: StreamWriter) -> None:
            phone = to_phone.get_extra_info("peername")
            with closing(to_phone), suppress(OSError):
                from_inner, to_inner = await asyncio.open_connection("127.0.0.1", inner_port)
                self.phones[to_inner.get_extra_info("sockname")[1]] = phone[0]
                await asyncio.gather(_copy(from_phone, to_inner), _copy(from_inner, to_phone))

        server = await asyncio.start_server(relay, sock=listener, ssl=self.tls, backlog=1024)
        await server.serve_forever()


def _is_reusable(path: Path, names: list[x509.IPAddress], now: datetime) -> bool:
    """Tell whether the kept certificate covers these names and is not about to expire."""
    try:
        certificate = x509.load_pem_x509_certificate(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return False
    covered = certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    return set(names) <= set(covered) and now + RENEW_WITHIN < certificate.not_valid_after_utc


def _self_signed(names: list[x509.IPAddress], now: datetime) -> bytes:
    key = ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, f"Batao at {names[0].value}")])
    certificate = (
        x509.CertificateBuilder(subject, subject, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - SLOW_CLOCKS)
        .not_valid_after(now + LIFETIME)
        .add_extension(x509.SubjectAlternativeName(names), critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        # Not an authority: a phone that trusts it trusts no other site because of it.
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return certificate.public_bytes(pem) + secret


async def _copy(source: StreamReader, sink: StreamWriter) -> None:
    with closing(sink), suppress(OSError):
        while block := await source.read(BLOCK_BYTES):
            sink.write(block)
            await sink.drain()
