"""Server-sent events, split as bytes: there a line ends only at CR or LF, never at U+2028."""


class EventSplitter:
    __slots__ = ("after_cr", "data", "partial")

    def __init__(self) -> None:
        self.partial: list[bytes] = []  # of a line that has not ended
        self.data: list[bytes] = []  # of an event that has not ended
        self.after_cr = False

    def feed(self, chunk: bytes) -> list[bytes]:
        """The data of each event that this chunk completes."""
        lines, last = chunk.splitlines(), chunk[-1]
        if self.after_cr and chunk[0] == 10:  # the second half of a CRLF
            del lines[0]
        self.after_cr = last == 13
        unended = None if last == 10 or last == 13 else lines.pop()
        if self.partial and lines:
            lines[0] = b"".join([*self.partial, lines[0]])
            self.partial.clear()
        if unended:
            self.partial.append(unended)
        events, data = [], self.data
        for line in lines:
            if line[:5] == b"data:":
                if value := line[5:].strip():
                    data.append(value)
            elif data and not line:
                events.append(b"\n".join(data))
                data.clear()
        return events
