import re
from itertools import combinations
from xml.etree import ElementTree

import pytest

from gnusmail.replay.cloud import word_clouds


def drawn(words):
    _, *texts = ElementTree.fromstring(word_clouds({"Garden": words})).iterfind(".//{*}text")
    return texts


@pytest.mark.parametrize(("letter", "width"), [("n", 0.6), ("語", 1)])
def test_words_do_not_overlap(letter, width):
    words = [(f"{letter * (2 + number % 4)}{number}", 1 / (1 + number / 8)) for number in range(30)]
    boxes = []
    for text in drawn(words):
        left, bottom = map(float, re.findall(r"-?[\d.]+", text.get("transform")))
        size = float(text.get("font-size"))
        length = sum(width if each == letter else 0.6 for each in text.text)
        boxes.append((left + size * 0.2, left + size * (length - 0.2), bottom - size / 2, bottom))
    assert len(boxes) > 25
    for one, other in combinations(boxes, 2):
        assert one[1] <= other[0] or other[1] <= one[0] or one[3] <= other[2] or other[3] <= one[2]


def test_words_stay_text():
    assert {text.text for text in drawn([("<b>&", 2), ("$x$", 1)])} == {"<b>&", "$x$"}


def test_a_very_long_word_is_cut_and_keeps_no_other_out():
    assert [text.text[-2:] for text in drawn([("w" * 500, 1), ("roses", 1)])] == ["w…", "es"]


def test_words_without_weight_give_an_empty_panel():
    assert drawn([("roses", 0.0)]) == []
