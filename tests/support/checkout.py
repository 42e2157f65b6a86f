"""A copy of the checkout to build from, so that the real one gets no build files."""

import shutil
import subprocess

from tests.support.project import ROOT, clean_environment
from tests.support.web import page


def run(*command, cwd):
    result = subprocess.run(
        command, cwd=cwd, env=clean_environment(), capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def copy_checkout(folder):
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listed.split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    return folder


def files_in(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }


def package_files(checkout):
    """What every build must hold."""
    plans = {f"aggregator/plans/{name}" for name in files_in(checkout / "plans")}
    return plans | {f"aggregator/{name}" for name in files_in(checkout / "aggregator")}


def serve_csdn(web):
    """The address of a page that plans/csdn.json can read."""
    web.add("csdn.test", {"/": page("博客", '<div class="page_nav"><span>共12页</span></div>')})
    return web.url("csdn.test")
