"""How much ordinary mail is taken for a sign-in code, a password reset or a security alert.

python -m tests.benchmarks.time_sensitive ARCHIVE...

It prints the subjects too, since an archive may hold a few of the real thing.
"""

import sys
import time
from pathlib import Path

from gnusmail.mail.archives import find_archives
from gnusmail.mail.time_sensitive import is_time_sensitive
from gnusmail.replay.stream import load_stream

if __name__ == "__main__":
    for path in sys.argv[1:]:
        total, subjects, spent = 0, [], 0.0
        for archive in find_archives([path]):
            for entry in load_stream(archive, with_unfiled=True).entries:
                message, start = entry.message(), time.process_time()
                subjects += [message.subject] * is_time_sensitive(message)
                total, spent = total + 1, spent + time.process_time() - start
        print(f"{Path(path).name}: {len(subjects):,} of {total:,}, at {1000 * spent / total:.2f} ms each")
        print(*(f"  {subject}" for subject in sorted(set(subjects))), sep="\n")
