import pytest
from waitress.adjustments import Adjustments

from collector.server import channel


@pytest.mark.parametrize(("size", "refused"), [(300_000, False), (900_000, True)])
def test_on_a_nearly_full_disk_only_large_bodies_are_turned_away(monkeypatch, size, refused):
    monkeypatch.setattr(channel, "KEPT_FREE_BYTES", 10**18)
    parser = channel.Parser(Adjustments())
    parser.received(f"PUT / HTTP/1.1\r\nContent-Length: {size}\r\n\r\n".encode())
    parser.received(bytes(size))
    parser.close()
    assert parser.completed
    assert getattr(parser.error, "code", None) == (503 if refused else None)
