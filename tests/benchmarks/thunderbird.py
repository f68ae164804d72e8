"""How soon the add-on shows a message's folders, in a real Thunderbird on Dovecot. Linux only.

python -m tests.benchmarks.thunderbird [WAITING]
"""

import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median

from tests.support.dovecot import Dovecot
from tests.support.mail_programs import ImapProgram
from tests.support.product import FOLDERS, Gnusmail, arrive, fill_folders
from tests.support.thunderbird import Thunderbird

ROUNDS = 30
TARGET_MS = 200

# Timed inside Thunderbird. Each message belongs in another folder than the one before.
_SELECT_AND_WAIT = """
const [subject, expected] = arguments;
const row = indexOf(subject);
const page = pane.messageBrowser.contentWindow;
const labelled = new Promise((resolve) => {
  const observer = new page.MutationObserver(() => {
    if (!button().getAttribute("label").startsWith(expected)) return;
    observer.disconnect();
    resolve();
  });
  observer.observe(button(), { attributeFilter: ["label"] });
});
const loaded = new Promise((resolve) => page.addEventListener("MsgLoaded", resolve, { once: true }));
const began = Date.now();
pane.threadTree.selectedIndex = row;
return Promise.all([labelled, loaded].map((each) => each.then(() => Date.now() - began)));
"""


def main(waiting):
    folders = list(FOLDERS.items())
    with tempfile.TemporaryDirectory() as scratch, Dovecot() as server, closing(ImapProgram(server)) as imap:
        fill_folders(imap, 20)
        for number in range(100):
            imap.create_folder(f"Old/Folder {number}")
        for number in range(waiting):
            arrive(imap, folders[number % len(folders)][1], 1000 + number, "S")
        # Without a Message-ID, a message is known only once Thunderbird has handed over its text.
        kinds = {"known": {}, "downloaded first": {"Message-ID": None}}
        for kind, headers in kinds.items():
            for number in range(ROUNDS):
                topic = folders[number % len(folders)][1]
                arrive(imap, topic, 100 + number, "S", subject=f"{kind} {number}", headers=headers)
        gnusmail = Gnusmail(Path(scratch)).add(imap)
        with gnusmail.running(), Thunderbird(gnusmail, imap) as thunderbird:
            thunderbird.select(f"known {ROUNDS - 1}")
            time.sleep(10)  # Thunderbird is still busy starting
            for kind in kinds:
                times = []
                for number in range(ROUNDS):
                    expected = f"① {folders[number % len(folders)][0]}"
                    times.append(thunderbird.script(_SELECT_AND_WAIT, f"{kind} {number}", expected))
                    time.sleep(0.5)
                labels, texts = zip(*times, strict=True)
                print(
                    f"{kind}: folders after {median(labels):.0f} ms (worst {max(labels)} ms, "
                    f"{sum(each <= TARGET_MS for each in labels)} of {ROUNDS} within {TARGET_MS} ms), "
                    f"the message's own text after {median(texts):.0f} ms"
                )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
