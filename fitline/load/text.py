"""A text file as a stream of UTF-8 chunks that end with a row."""

import codecs
import gzip
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
lazy import chardet

from fitline.errors import FitlineError

BLOCK_BYTES = 1 << 20
MAX_LINE_MB = 8
_UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
_LEGACY = ["cp1252", "gb18030"]


@dataclass
class TextFile:
    path: Path
    gzipped: bool
    encoding: str | None  # unless given, it is known once a block is more than ASCII
    usual: Sequence[str]  # the training table's encodings: a few rows can't show a legacy one
    sample: str = ""  # the first block that was decoded

    def blocks(self) -> Iterator[bytes]:
        """The file in UTF-8, with a newline at the end of every line."""
        held, since_newline = b"", 0
        for block in self._decoded():
            block, held = held + block, b""
            if block.endswith(b"\r"):  # its \n may open the next block
                block, held = block[:-1], b"\r"
            if b"\r" in block:
                block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
            end = block.rfind(b"\n")
            since_newline = len(block) - end + (since_newline if end < 0 else 0)
            if since_newline > MAX_LINE_MB * 1e6:
                raise FitlineError(f"{self.path} has a line of over {MAX_LINE_MB} MB, the limit.")
            yield block

    def _raw_blocks(self) -> Iterator[bytes]:
        try:
            with gzip.open(self.path) if self.gzipped else self.path.open("rb") as file:
                while block := file.read(BLOCK_BYTES):
                    yield block + file.readline(BLOCK_BYTES)
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise FitlineError(f"{self.path} is a damaged gzip file: {error}.") from None

    def _decoded(self) -> Iterator[bytes]:
        decoder = None
        try:
            for block in self._raw_blocks():
                # ASCII is UTF-8 already, and says nothing about the encoding of what follows.
                if decoder is None and (self.encoding or not block.isascii() or b"\0" in block):
                    self.encoding = codecs.lookup(self.encoding or self._detect(block)).name
                    decoder = codecs.getincrementaldecoder(self.encoding)()
                if decoder:
                    decoded = decoder.decode(block).removeprefix("\ufeff")
                    block, self.sample = decoded.encode(), self.sample or decoded
                yield block
            if decoder:
                decoder.decode(b"", final=True)
        except LookupError:
            raise FitlineError(f'read.encoding: there is no encoding "{self.encoding}".') from None
        except UnicodeError as error:
            raise FitlineError(
                f"{self.path} is not all in {self.encoding} ({error}). "
                "Set `read.encoding`, or save it as UTF-8."
            ) from None

    def _detect(self, block: bytes) -> str:
        legacy = [name for name in self.usual if not name.startswith("utf")] or _LEGACY
        found = chardet.detect(
            block,
            max_bytes=len(block),
            include_encodings=_UNICODE + legacy,
            no_match_encoding=legacy[0],
        )
        if found["encoding"] is None:
            raise FitlineError(
                f"{self.path} is not a table. fitline reads delimited text, Parquet and Excel."
            )
        return found["encoding"]


def chunks(stream: Iterable[bytes], size: int) -> Iterator[bytes]:
    """Blocks joined into runs of whole rows, of about `size` bytes."""
    held: list[bytes] = []
    length = 0
    for block in stream:
        if length >= size:
            text = b"".join(held)
            end = _last_row_end(text)
            held, length = [text[end:]], len(text) - end
            if end:
                yield text[:end]
        held.append(block)
        length += len(block)
    if length:
        yield b"".join(held)


def _last_row_end(text: bytes) -> int:
    """After the last newline that is outside quotes."""
    last = end = text.rfind(b"\n") + 1
    quotes = count(text, b'"') - text.count(b'"', end) if b'"' in text else 0
    while quotes % 2 and end and last - end < BLOCK_BYTES:
        start = text.rfind(b"\n", 0, end - 1) + 1
        quotes -= text.count(b'"', start, end)
        end = start
    return last if quotes % 2 else end  # no cell is so long: that was a stray quote, as in 5" pipe


def count(text: bytes, character: bytes) -> int:
    """In slices that stay in the cache, it is five times as quick as `bytes.count`."""
    slices = np.array_split(np.frombuffer(text, np.uint8), len(text) // BLOCK_BYTES + 1)
    return sum(int(np.count_nonzero(some == ord(character))) for some in slices)


def single_spaced(text: bytes) -> bytes:
    """Runs of spaces and tabs as one space, and none at either end of a line."""
    data = np.frombuffer(b"\n" + text.replace(b"\t", b" "), np.uint8)
    before, here = data[:-1], data[1:]
    kept = here[(here != ord(" ")) | ((before != ord(" ")) & (before != ord("\n")))]
    return kept.tobytes().replace(b" \n", b"\n").rstrip(b" ")
