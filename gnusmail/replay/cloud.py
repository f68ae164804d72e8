"""Word clouds as SVG, laid out by wordcloud, for `keywords --cloud` and for reports."""

import math
import re
from collections.abc import Mapping, Sequence
from html import escape
from typing import TypeAlias

from rich.cells import cell_len, set_cell_size

from gnusmail.core.plain import plain

Weighted: TypeAlias = Sequence[tuple[str, float]]  # words and their weights, heaviest first

_WIDTH, _HEIGHT = 420, 260
_LINE_CELLS = 46
_COLUMNS = 3
_COLOURS = ("#1d4f91", "#b3471d", "#22704a", "#6b3fa0", "#46505a")
# wordcloud's font lacks the wide letters of East Asia and measures them as narrow, so this pads them.
_PADDING = "\ue000"


def word_clouds(folders: Mapping[str, Weighted]) -> str:
    """One `svg` element with a titled cloud for each folder. It serves as a file, or inside a page."""
    columns = max(min(len(folders), _COLUMNS), 1)
    width, height = columns * _WIDTH, max(math.ceil(len(folders) / columns), 1) * _HEIGHT
    panels = "".join(
        f'<g transform="translate({place % columns * _WIDTH} {place // columns * _HEIGHT})">'
        f'<rect x="4" y="4" width="{_WIDTH - 8}" height="{_HEIGHT - 8}" rx="8" fill="#f5f6f8"/>'
        f'<text x="{_WIDTH // 2}" y="26" text-anchor="middle" font-weight="bold">'
        f"{escape(_fitted(name))}</text>"
        f'<g transform="translate(12 36)">{_cloud(words)}</g></g>\n'
        for place, (name, words) in enumerate(folders.items())
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
        f'width="{width}" height="{height}" style="max-width: 100%; height: auto" '
        f'font-family="Menlo, DejaVu Sans Mono, monospace" font-size="14">\n'
        f'<rect width="100%" height="100%" fill="white"/>\n{panels}</svg>\n'
    )


def _cloud(words: Weighted) -> str:
    words = [(_fitted(word), weight) for word, weight in words if weight > 0]
    if not words:
        return ""
    try:
        from wordcloud import WordCloud
    except ModuleNotFoundError:
        lines = [*(word for word, _ in words[:10]), "(The charts extra draws these as a cloud.)"]
        return "".join(f'<text y="{19 * row}">{escape(line)}</text>' for row, line in enumerate(lines, 1))
    cloud = WordCloud(
        width=_WIDTH - 24,
        height=_HEIGHT - 48,
        margin=8,
        min_font_size=8,
        max_font_size=42,
        prefer_horizontal=1,
        random_state=0,
        color_func=lambda *_, random_state, **__: random_state.choice(_COLOURS),
    )
    weights = {word + _PADDING * (cell_len(word) - len(word)): weight for word, weight in words}
    drawing = cloud.generate_from_frequencies(weights).to_svg()
    # Only the words are taken, since wordcloud's style sheet would apply to the whole page.
    return "".join(re.findall("<text.*</text>", drawing)).replace(_PADDING, "")


def _fitted(text: str) -> str:
    text = plain(text)
    return text if cell_len(text) <= _LINE_CELLS else f"{set_cell_size(text, _LINE_CELLS - 1)}…"
