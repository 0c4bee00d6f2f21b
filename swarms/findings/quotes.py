"""Finding a quote in a text, whatever typesetting did to either.

Both are cut down to a skeleton with no spaces or hyphens, in which a plain search finds the candidates. Only those
few characters are then compared closely.
"""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, islice

MIN_CHARACTERS = 3  # letters and digits; fewer would be found anywhere
MAX_CANDIDATES = 200
_CHUNK = 128

_PLAIN = str.maketrans(
    dict.fromkeys('‘’‚‛′`“”„‟″«»"', "'")
    | dict.fromkeys("‐‑‒–—―−", "-")
    | dict.fromkeys("\u00ad\u200b\u2060\ufeff\ufffe\x02", "\u00ad")  # unseen; PDFium marks a wrap with the last two
    | {char: unicodedata.normalize("NFKC", char) for char in "ﬀﬁﬂﬃﬄﬅﬆĳĲ…"}
    | {"œ": "oe", "æ": "ae"}
)
_GAP = re.compile(r"[\s\u00ad-]+")
_WRAP = re.compile(r"-[^\S\n]*\n\s*")
# A letter or digit of a script that puts spaces between its words.
_LETTER = r"(?:[^\W_\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\ud7ff\uf900-\ufaff]|[\u0300-\u036f])"
_IN_WORD = re.compile(_LETTER * 2)
_MID_TOKEN = re.compile(
    rf"(?<={_LETTER})(?=(?:\u00ad\s*|-\r?\n)?{_LETTER})|(?:(?<={_LETTER}-\n)|(?<={_LETTER}\u00ad))(?={_LETTER})"
    r"|(?<=\d)(?=[.,]\d)|(?<=\d[.,])(?=\d)|(?<=(?<!\w)[-−.])(?=\d)"
)


class Haystack:
    def __init__(self, text: str) -> None:
        self.text = text

    def find(self, quote: str) -> tuple[int, int] | None:
        """Where the quote starts and ends, if it occurs as whole words and whole numbers."""
        quote = quote.strip().strip("\"'“”‘’«»").removeprefix("...").removesuffix("...").strip("… ")
        if sum(map(str.isalnum, quote)) < MIN_CHARACTERS:
            return None
        for start, end in self._matches(quote):
            if not _MID_TOKEN.match(self.text, start) and not _MID_TOKEN.match(self.text, end):
                return start, end
        return None

    def _matches(self, quote: str) -> Iterator[tuple[int, int]]:
        for start in islice(_occurrences(self.text, quote), MAX_CANDIDATES):
            yield start, start + len(quote)
        skeleton, plain = _skeleton(quote), _plain(quote)
        for index in islice(_occurrences(self._skeleton[0], skeleton), MAX_CANDIDATES):
            start, end = self._offset(index), self._offset(index + len(skeleton) - 1) + 1
            if re.match(r"-\S", plain):  # a minus sign is part of what is quoted
                start = max(0, start - 1)
                if _plain(self.text[start]) != "-":
                    continue
            found = _plain(self.text[start:end])
            if _GAP.sub("", found) == skeleton and _gaps_agree(skeleton, _gaps(found), _gaps(plain)):
                yield start, end

    @cached_property
    def _skeleton(self) -> tuple[str, list[int]]:
        """The skeleton, and where in it each chunk of the text begins."""
        chunks = [_skeleton(self.text[start : start + _CHUNK]) for start in range(0, len(self.text), _CHUNK)]
        return "".join(chunks), list(accumulate(map(len, chunks), initial=0))

    def _offset(self, index: int) -> int:
        """The place in the text of a character of its skeleton."""
        starts = self._skeleton[1]
        chunk = bisect_right(starts, index) - 1
        start = chunk * _CHUNK
        return start + bisect_right(
            range(1, _CHUNK), index - starts[chunk], key=lambda size: len(_skeleton(self.text[start : start + size]))
        )


def _occurrences(text: str, part: str) -> Iterator[int]:
    index = -1
    while (index := text.find(part, index + 1)) >= 0:
        yield index


def _plain(text: str) -> str:
    return unicodedata.normalize("NFD", text).translate(_PLAIN)


def _skeleton(text: str) -> str:
    return "".join(_plain(text).split()).replace("-", "").replace("\u00ad", "")


def _gaps(plain: str) -> dict[int, str]:
    """What the skeleton leaves out, by the index of the character that follows."""
    gaps, removed = {}, 0
    for gap in _GAP.finditer(plain):
        gaps[gap.start() - removed] = gap[0]
        removed += len(gap[0])
    return gaps


def _gaps_agree(skeleton: str, source: dict[int, str], quote: dict[int, str]) -> bool:
    for index in (source.keys() | quote.keys()) - {0, len(skeleton)}:
        around = skeleton[index - 1 : index + 1]
        if not _readings(source.get(index, ""), around) & _readings(quote.get(index, ""), around):
            return False
    return True


def _readings(gap: str, around: str) -> set[str]:
    """What a gap may stand for between two characters: a hyphen, a space or nothing."""
    if "-" in gap:
        return {"-", ""} if _WRAP.fullmatch(gap) and not any(map(str.isdigit, around)) else {"-"}
    if gap.startswith("\u00ad"):
        return {"-", ""} if not any(map(str.isdigit, around)) else {""}
    return {" "} if gap and _IN_WORD.match(around) else {""}
