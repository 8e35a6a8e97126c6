"""A text file as a stream of UTF-8 chunks that end with a row."""

import codecs
import gzip
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from fitline.errors import FitlineError

BLOCK_BYTES = 1 << 20
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "gb18030"]


def blocks(path: Path, encoding: str | None, gzipped: bool) -> Iterator[bytes]:
    """The file in UTF-8, with a newline at the end of every line."""
    held = b""
    for block in _decoded(_raw_blocks(path, gzipped), encoding, path):
        block, held = held + block, b""
        if block.endswith(b"\r"):  # its \n may open the next block
            block, held = block[:-1], b"\r"
        yield block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in block else block


def _raw_blocks(path: Path, gzipped: bool) -> Iterator[bytes]:
    try:
        with gzip.open(path) if gzipped else path.open("rb") as file:
            while block := file.read(BLOCK_BYTES):
                yield block + file.readline(BLOCK_BYTES)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise FitlineError(f"{path} is a damaged gzip file: {error}.") from None


def _decoded(raw: Iterator[bytes], encoding: str | None, path: Path) -> Iterator[bytes]:
    decoder = None
    try:
        for block in raw:
            # ASCII is UTF-8 already, and says nothing about the encoding of what follows.
            if decoder is None and (encoding or not block.isascii() or b"\0" in block):
                encoding = encoding or _detect(block, path)
                decoder = codecs.getincrementaldecoder(encoding)()
            yield decoder.decode(block).encode().removeprefix(codecs.BOM_UTF8) if decoder else block
        if decoder:
            decoder.decode(b"", final=True)
    except LookupError:
        raise FitlineError(f'read.encoding: there is no encoding "{encoding}".') from None
    except UnicodeError as error:
        raise FitlineError(
            f"{path} is not all in {encoding} ({error}). Set `read.encoding`, or save it as UTF-8."
        ) from None


def _detect(block: bytes, path: Path) -> str:
    import chardet

    if b"\0" not in block:  # rows of digits would drown the few letters that tell
        block = b"\n".join(line for line in block.splitlines() if not line.isascii())
    encoding = chardet.detect(block, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise FitlineError(
            f"{path} is not a table. fitline reads delimited text, Parquet and Excel."
        )
    return encoding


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
    return int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord(character)))


def single_spaced(text: bytes) -> bytes:
    """Runs of spaces and tabs as one space, and none at either end of a line."""
    data = np.frombuffer(b"\n" + text.replace(b"\t", b" "), np.uint8)
    before, here = data[:-1], data[1:]
    kept = here[(here != ord(" ")) | ((before != ord(" ")) & (before != ord("\n")))]
    return kept.tobytes().replace(b" \n", b"\n").rstrip(b" ")
