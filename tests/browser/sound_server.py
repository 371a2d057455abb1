"""A private PulseAudio whose microphone speaks, for browsers that cannot be handed a file."""

import os
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.needs import program
from tests.support.server import until


@contextmanager
def running(command, environment):
    process = subprocess.Popen(command, env=environment)
    try:
        yield process
    finally:
        process.terminate()
        process.wait(30)


@contextmanager
def speaking_microphone(wav):
    """Plays the file once. Yields the environment in which a program hears it."""
    server, player = program("pulseaudio"), program("paplay")
    # Not under tmp_path: a socket's path must be short.
    with tempfile.TemporaryDirectory() as folder:
        socket = Path(folder) / "socket"
        environment = os.environ | {
            "HOME": folder,
            "XDG_RUNTIME_DIR": folder,
            "PULSE_SERVER": f"unix:{socket}",
        }
        # The browser plays into the first sink, so that it does not record itself.
        modules = [
            "module-null-sink sink_name=loudspeaker norewinds=1",
            "module-null-sink sink_name=mouth norewinds=1",
            "module-remap-source source_name=microphone master=mouth.monitor",
            f"module-native-protocol-unix socket={socket}",
        ]
        options = ["-n", "--exit-idle-time=-1", *(f"--load={module}" for module in modules)]
        with running([server, *options], environment):
            until(socket.exists, "PulseAudio")
            with running([player, "--device=mouth", wav], environment):
                yield environment
