import subprocess

from tests.support.project import ROOT, find_program


def test_installing_prefers_an_older_wheel_to_a_newer_source(tmp_path):
    """The newest cryptography has no wheel for an Intel Mac."""
    command = [find_program("make", "make"), "--dry-run", "test", f"VENV={tmp_path}"]
    lines = subprocess.check_output(command, cwd=ROOT, text=True).splitlines()
    installs = [line for line in lines if "pip install" in line]
    assert installs and all("--prefer-binary" in line for line in installs)
