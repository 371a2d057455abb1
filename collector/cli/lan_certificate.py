"""The self-signed certificate. It is kept, so that each phone shows its warning only once."""

import tempfile
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

LIFETIME = timedelta(days=365)  # iOS refuses more than 825 days.
RENEW_WITHIN = timedelta(days=30)
SLOW_CLOCKS = timedelta(days=2)


def certificate_for(addresses: list[str], folder: Path) -> Path:
    """One file, holding the certificate and its key."""
    path, now = folder / "lan-certificate.pem", datetime.now(UTC)
    names = [x509.IPAddress(ip_address(address)) for address in addresses]
    if not _still_serves(path, names, now):
        # A temporary file is readable by its owner only.
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as draft:
            draft.write(_self_signed(names, now))
        Path(draft.name).replace(path)
    return path


def fingerprint(path: Path) -> str:
    certificate = x509.load_pem_x509_certificate(path.read_bytes())
    return certificate.fingerprint(hashes.SHA256()).hex(":").upper()


def _still_serves(path: Path, names: list[x509.IPAddress], now: datetime) -> bool:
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
