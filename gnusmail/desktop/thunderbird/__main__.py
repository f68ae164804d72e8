"""The helper's process, which Thunderbird starts and talks to on standard input and output."""

import sys

from gnusmail.desktop.thunderbird.helper import Helper
from gnusmail.desktop.thunderbird.native_messaging import serve
from gnusmail.storage.home import Home

if __name__ == "__main__":
    serve(Helper(Home.find()).answer, sys.stdin.buffer, sys.stdout.buffer)
