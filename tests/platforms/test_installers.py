"""The README's ways to install, each followed by the demo."""

import os
import sys

import pytest

from tests.support.builds import build_wheel, copy_source, run, uv


@pytest.fixture(scope="module", params=["wheel", "git"])
def requirement(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    if request.param == "wheel":
        return str(build_wheel(folder))
    git = "git", "-C", copy_source(folder), "-c", "user.name=Test", "-c", "user.email=test@example.org"
    for step in ("init", "add --all", "commit --no-gpg-sign --message Source"):
        run(*git, *step.split())
    return f"git+{folder.as_uri()}"


def with_pipx(requirement, folder):
    places = {"PIPX_HOME": folder / "pipx", "PIPX_BIN_DIR": folder / "bin", "PIPX_MAN_DIR": folder / "man"}
    backend = {"PIPX_DEFAULT_BACKEND": "pip"}  # or it would use uv, if it finds one
    uv(
        "tool",
        "run",
        "--python",
        sys.executable,
        "pipx",
        "install",
        requirement,
        env=os.environ | places | backend,
        cwd=folder,
    )


def with_uv(requirement, folder):
    places = {"UV_TOOL_DIR": folder / "uv", "UV_TOOL_BIN_DIR": folder / "bin"}
    uv("tool", "install", "--python", sys.executable, requirement, env=os.environ | places, cwd=folder)


@pytest.mark.timeout(600)
@pytest.mark.parametrize("install", [with_pipx, with_uv])
def test_the_installed_command_runs_the_demo(install, requirement, tmp_path):
    install(requirement, tmp_path)
    assert "The scratch folder is gone." in run(tmp_path / "bin" / "gnusmail", "demo", cwd=tmp_path)
