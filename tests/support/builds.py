"""Builds gnusmail from its source, as an installer does."""

import shutil
import subprocess
import sys
import tarfile
from io import BytesIO
from pathlib import Path

from filelock import FileLock
from uv import find_uv_bin

ROOT = Path(__file__).parents[2]
RELEASED = "26ae51b"


def run(*command, **options):
    """Gives what the command prints. It must succeed."""
    ran = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=600, **options
    )
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran.stdout


def uv(*arguments, **options):
    return run(find_uv_bin(), "--system-certs", "--no-python-downloads", "--quiet", *arguments, **options)


def copy_source(folder):
    """Copies the working tree without what git ignores, since setuptools would reuse an old build in it."""
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listed.split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    return folder


def build_wheel(folder):
    uv("build", "--wheel", "--out-dir", folder, copy_source(folder / "source"))
    return next(folder.glob("*.whl"))


def released_python():
    """The Python of an environment that holds the first release. It is built once, and kept in build/."""
    folder = ROOT / "build" / f"release-{RELEASED}"
    folder.parent.mkdir(exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not (folder / "installed").exists():
            uv("venv", "--clear", "--python", sys.executable, folder)
            archive = subprocess.check_output(["git", "archive", RELEASED], cwd=ROOT)
            with tarfile.open(fileobj=BytesIO(archive)) as source:
                source.extractall(folder / "source", filter="data")
            uv("pip", "install", "--compile-bytecode", "--python", folder, folder / "source")
            (folder / "installed").touch()
    return folder / "bin" / "python"


def released_source():
    return released_python().parents[1] / "source"
