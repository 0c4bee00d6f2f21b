"""Text from a person's file. Its encoding is never guessed, because a wrong guess gives wrong words in silence."""

import codecs
import re

import webencodings

from agents.errors import Refusal

BINARY = "it is a binary file, or text with NUL bytes, as UTF-32 and unmarked UTF-16 have. Save text as UTF-8."


class Binary(Refusal):
    """The bytes are not text."""


def decode(data: bytes, declared: str | None = None, *, whole: bool = True) -> tuple[str, str]:
    """The text, and its codec: the one that a byte-order mark names, else the `declared` one, else UTF-8."""
    codec = codecs.lookup(declared or "utf-8")
    decoder = webencodings.IncrementalDecoder(webencodings.Encoding(codec.name, codec), "strict")
    try:
        text = decoder.decode(data, final=whole)
    except UnicodeDecodeError as error:
        raise (Binary(BINARY) if b"\0" in data else _undecodable(error, codec.name)) from None
    if "\0" in text:
        raise Binary(BINARY)
    return text, decoder.encoding.codec_info.name


def text_of(data: bytes, declared: str | None = None) -> str:
    return decode(data, declared)[0]


def _undecodable(error: UnicodeDecodeError, codec: str) -> Refusal:
    lines = error.object[: error.start + 1].splitlines()
    near = lines[-1][-20:] + re.split(rb"[\r\n]", error.object[error.start + 1 : error.start + 20])[0]
    shown = "".join(filter(str.isprintable, near.decode(codec, "replace")))
    return Refusal(f"it is not {codec.upper()} text: line {len(lines)} has “{shown}”. Save it as UTF-8.")
