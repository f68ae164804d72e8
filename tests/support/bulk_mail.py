"""Made-up lists, newsletters, notifications and letters."""

import random

from tests.support.messages import make_message


def _text(seed, words):
    rng = random.Random(seed)
    return " ".join(f"w{rng.randrange(5000)}x" for _ in range(words))


def post(name, number, host="lists.example"):
    headers = {"List-Id": f"<{name}.{host}>", "List-Post": f"<mailto:{name}@{host}>"}
    sender = f"member{number % 7}@home{number % 7}.example"
    return make_message(
        f"[{name}] {_text(number, 2)}", sender=sender, body=_text(number, 20), headers=headers
    )


def newsletter(publisher, number, **headers):
    headers = {"List-Unsubscribe": f"<https://{publisher}.example/out>"} | headers
    sender = f"The {publisher.title()} <hello@{publisher}.example>"
    return make_message(
        f"Issue {number}", sender=sender, body=_text(f"{publisher}{number}", 20), headers=headers
    )


def notification(firm, number):
    return make_message(f"Your statement {number}", sender=f"no-reply@{firm}.example", body=_text(firm, 20))


def letter(number):
    seed = f"letter {number}"
    return make_message(_text(seed, 2), sender=f"friend{number}@people{number}.example", body=_text(seed, 20))
