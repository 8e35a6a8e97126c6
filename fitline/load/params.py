from typing import Annotated

from msgspec import Meta, Struct

from fitline.params import must_be
from fitline.table.params import ReadParams


class LoadParams(Struct, frozen=True):
    data: Annotated[str, Meta(min_length=1), must_be("the path of a file or a folder", depth=0)]
    read: ReadParams = ReadParams()
