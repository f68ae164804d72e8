"""`gnusmail completion`: prints a script for shell completion."""

from typing import Literal

from gnusmail.cli.app import build_app


def completion(shell: Literal["bash", "zsh", "fish"], /) -> None:
    """Print the script that makes a shell complete gnusmail's commands.

    Parameters
    ----------
    shell
        For bash, add this to ~/.bashrc: eval "$(gnusmail completion bash)"
    """
    print(build_app().generate_completion(shell=shell))
