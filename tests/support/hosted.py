"""Redis and PostgreSQL as a hosting company offers them: behind TLS, and behind PgBouncer."""

import os
import shutil
import signal
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.needs import program
from tests.support.programs import Program

PEM = serialization.Encoding.PEM


def certify(path, extensions, issuer=None):
    """Writes a certificate and its key, and returns both. Without an issuer it signs itself."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string(f"CN={path.stem}")
    issuer_name, issuer_key = (issuer[0].subject, issuer[1]) if issuer else (name, key)
    day = timedelta(days=1)
    builder = x509.CertificateBuilder(
        issuer_name, name, key.public_key(), x509.random_serial_number(), now - day, now + day
    )
    for extension in [
        x509.SubjectKeyIdentifier.from_public_key(key.public_key()),
        x509.AuthorityKeyIdentifier.from_issuer_public_key(issuer_key.public_key()),
        *extensions,
    ]:
        builder = builder.add_extension(extension, isinstance(extension, x509.BasicConstraints))
    certificate = builder.sign(issuer_key, hashes.SHA256())
    path.write_bytes(certificate.public_bytes(PEM))
    path.with_suffix(".key").write_bytes(
        key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    return certificate, key


def make_certificates(folder):
    """A private CA in ca.pem, and its certificate for 127.0.0.1, but not for localhost."""
    signs_certificates = x509.KeyUsage(*[False] * 5, True, *[False] * 3)
    authority = certify(folder / "ca.pem", [x509.BasicConstraints(True, 0), signs_certificates])
    names = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
    certify(folder / "redis.pem", [names], authority)
    return folder


class TlsRedis(Program):
    """Speaks only TLS, and wants a password. `certificates` is from `make_certificates`."""

    PASSWORD = "open sesame"

    def __init__(self, certificates):
        super().__init__()
        self.certificates, self.ca = certificates, certificates / "ca.pem"

    def command(self):
        return [
            *(program("redis-server"), "--bind", "127.0.0.1", "--port", "0", "--save", ""),
            *("--tls-port", str(self.port), "--tls-auth-clients", "no"),
            *("--tls-cert-file", self.certificates / "redis.pem"),
            *("--tls-key-file", self.certificates / "redis.key"),
            *("--requirepass", self.PASSWORD),
        ]

    def address(self, options="", host="127.0.0.1"):
        return f"rediss://:open%20sesame@{host}:{self.port}/1?{options}".removesuffix("?")

    @property
    def url(self):
        return self.address(f"ssl_cert_reqs=CERT_REQUIRED&ssl_ca_certs={self.ca}")


class PgBouncer(Program):
    """Transaction mode at its harshest: a session forgets everything after each transaction."""

    usual_stop = signal.SIGKILL

    def __init__(self, postgres, pool_size=20):
        super().__init__()
        self.postgres, self.pool_size = postgres, pool_size

    def prepare(self):
        if os.geteuid() == 0:  # PgBouncer refuses to run as root.
            self.options = {"user": "nobody"}
            shutil.chown(self.folder, "nobody")
        lines = [
            "[databases]",
            f"* = host=127.0.0.1 port={self.postgres.port} user=batao",
            "[pgbouncer]",
            "listen_addr = 127.0.0.1",
            f"listen_port = {self.port}",
            "unix_socket_dir =",
            "auth_type = any",
            "pool_mode = transaction",
            f"default_pool_size = {self.pool_size}",
            "server_round_robin = 1",
            "server_reset_query_always = 1",
        ]
        (self.folder / "pgbouncer.ini").write_text("\n".join(lines) + "\n")

    def command(self):
        return [program("pgbouncer", "/usr/sbin/pgbouncer"), "pgbouncer.ini"]

    @property
    def url(self):
        return f"postgresql://batao@127.0.0.1:{self.port}/postgres"
