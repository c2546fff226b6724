"""Users' names, made short enough for a picture and still told apart."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate, groupby

from spikefront.words import one_line

#: Of a longer name, only so many letters at each end are looked at.
_MOST_LETTERS = 200


def width(text: str) -> int:
    """Return the room that a line takes, in Latin letters. A Japanese letter takes two."""
    if text.isascii():
        return len(text)
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)


def longest(texts: Iterable[str]) -> int:
    """Return the `width` of the longest line."""
    return max((width(line) for text in texts for line in text.split("\n")), default=0)


def short(label: object, most: int = 34) -> str:
    """Return a label on one line, with its middle left out if it is wider than `most`."""
    return shortened([label], most)[0]


def shortened(labels: Iterable[object], most: int = 34) -> list[str]:
    """Like `short`, but each label also keeps the places at which it parts from the others.

    Examples
    --------
    >>> shortened([f"Invasive {kind} carcinoma, grade 1" for kind in ("ductal", "lobular")], 24)
    ['Invasive ductal…grade 1', 'Invasive lobular…grade 1']
    """
    texts = [one_line(str(label)) for label in labels]
    if longest(texts) <= most:
        return texts
    ahead = defaultdict(set)
    for text in texts:
        for place, letter in enumerate(text[:_MOST_LETTERS]):
            ahead[text[:place]].add(letter)
    alike: dict[str, list[str]] = defaultdict(list)
    for text in dict.fromkeys(texts):
        forks = [n for n in range(min(len(text), _MOST_LETTERS)) if len(ahead[text[:n]]) > 1]
        alike[_cut(text, forks, most)].append(text)
    shown = {
        text: f"{cut} #{number}" if len(own) > 1 else cut
        for cut, own in alike.items()
        for number, text in enumerate(own, start=1)
    }
    return [shown[text] for text in texts]


def _cut(text: str, forks: list[int], most: int) -> str:
    """Keep the letters that are nearest to the start, to a fork and to the end."""
    if width(text) <= most:
        return text
    text = text[:_MOST_LETTERS] + text[_MOST_LETTERS:][-_MOST_LETTERS:]

    def distance(place: int) -> int:
        near = (place - fork if place >= fork else 3 * (fork - place) for fork in (0, *forks))
        return min(len(text) - 1 - place, *near)

    order = sorted(range(len(text)), key=distance)
    widths = accumulate(width(text[place]) for place in order)
    kept = [place for place, total in zip(order, widths, strict=True) if total < most]
    while True:
        runs = groupby(enumerate(text), key=lambda item: item[0] in kept)
        cut = "…".join("".join(c for _, c in run).strip() for is_kept, run in runs if is_kept)
        if width(cut) <= most:
            return cut
        kept.pop()
