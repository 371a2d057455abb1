import subprocess
import sys

from collector.cli.main import COMMANDS


def loaded_by(*commands):
    imports = "; ".join(f"import collector.cli.{name}" for name in commands)
    program = f"{imports}; import sys; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", program], text=True).split())


def test_no_command_loads_django_until_it_runs():
    assert "django" not in loaded_by(*COMMANDS)


def test_scoring_files_loads_nothing_that_only_a_campaign_needs():
    assert not loaded_by("evaluate") & {"django", "platformdirs", "rich"}
