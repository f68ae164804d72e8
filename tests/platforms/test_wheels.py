"""No install needs a compiler, on any of the 20 targets."""

import pytest

from tests.support.builds import ROOT, uv

SYSTEMS = [
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
    "x86_64-apple-darwin",
    "aarch64-apple-darwin",
    "x86_64-pc-windows-msvc",
]


@pytest.mark.parametrize("extras", [(), ("--extra", "desktop")], ids=["base", "desktop"])
@pytest.mark.parametrize("system", SYSTEMS)
@pytest.mark.parametrize("python", ["3.11", "3.12", "3.13", "3.14"])
def test_the_versions_that_an_installer_picks_all_have_wheels(python, system, extras):
    """An installer takes the newest version even if it must compile it, so an older wheel is no help."""
    if extras and system == "aarch64-manylinux_2_28":
        system = "aarch64-manylinux_2_39"  # Qt's wheels for Arm need this glibc
    target = "--python-platform", system, "--python-version", python
    resolve = "pip", "compile", "--no-header", "--no-annotate", ROOT / "pyproject.toml", *extras, *target
    from_wheels = uv(*resolve, "--only-binary", ":all:").split()
    assert any(line.startswith("numpy==") for line in from_wheels)
    assert uv(*resolve).split() == from_wheels
