"""Text from a person's file. Its encoding is never guessed, because a wrong guess gives wrong words in silence."""

import codecs

import webencodings

from agents.documents.text import unix_lines
from agents.errors import Refusal

NUL_BYTES = "it is a binary file, or text with NUL bytes, as UTF-32 and unmarked UTF-16 have. Save text as UTF-8."


class Binary(Refusal):
    """Nothing suggests that the bytes are text, so a search need not name the file."""


def decode(data: bytes, declared: str | None = None, *, whole: bool = True) -> tuple[str, str]:
    """The text, and its codec: the one that a byte-order mark names, else the `declared` one, else UTF-8."""
    codec = codecs.lookup(declared or "utf-8")
    decoder = webencodings.IncrementalDecoder(webencodings.Encoding(codec.name, codec), "strict")
    try:
        text = decoder.decode(data, final=whole)
    except UnicodeDecodeError as error:
        name = decoder.encoding.codec_info.name
        is_binary = b"\0" in data and not name.startswith("utf-16")
        raise (Binary(NUL_BYTES) if is_binary else _undecodable(error, name)) from None
    if "\0" in text:
        raise Refusal(NUL_BYTES)
    return text, decoder.encoding.codec_info.name


def text_of(data: bytes, declared: str | None = None) -> str:
    return decode(data, declared)[0]


def _undecodable(error: UnicodeDecodeError, codec: str) -> Refusal:
    before = unix_lines(error.object[: error.start].decode(codec, "replace"))
    after = unix_lines(error.object[error.start : error.start + 20].decode(codec, "replace"))
    line, near = before.count("\n") + 1, before[-20:].rpartition("\n")[2] + after.partition("\n")[0]
    shown = "".join(filter(str.isprintable, near))
    return Refusal(f"it is not {codec.upper()} text: line {line} has “{shown}”. Save it as UTF-8.")
