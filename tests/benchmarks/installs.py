"""Runs this install of gnusmail and, for comparison, the one whose interpreter GNUSMAIL_PYTHON names."""

import os
import subprocess

from tests.support.product import Gnusmail

OTHER_PYTHON = os.environ.get("GNUSMAIL_PYTHON")


class Install(Gnusmail):
    """The gnusmail of one interpreter, with a home of its own."""

    def __init__(self, python, root):
        super().__init__(root)
        self.python = python

    def start(self, *arguments, **options):
        command = self.python, "-m", "gnusmail", *map(str, arguments)
        options = {"stderr": subprocess.DEVNULL, "text": True} | options
        # Started from a clone, any interpreter would import the clone's code.
        return subprocess.Popen(command, env=self.environment, cwd=self.root, **options)

    def output(self, *arguments):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with self.start(*arguments, **pipes) as process:
            output, complaint = process.communicate()
        assert process.returncode == 0, (arguments, complaint)
        return output
