"""Opening model.json of any released format."""

import msgspec

from fitline.errors import FitlineError
from fitline.model import format_1
from fitline.model.file import FORMAT, ModelFile


class _Version(msgspec.Struct):
    format: int


def open_model(content: bytes, source: str) -> ModelFile:
    try:
        version = msgspec.json.decode(content, type=_Version).format
        if version <= FORMAT:
            return _decoded(content, version)
    except (ValueError, LookupError, TypeError, msgspec.MsgspecError) as error:
        raise FitlineError(
            f"{source} is damaged, or is no fitline model ({error}). "
            "Restore it with `dvc checkout`, or run `dvc repro`."
        ) from None
    raise FitlineError(
        f"{source} has format {version}, and this fitline reads up to {FORMAT}. Upgrade fitline."
    )


def _decoded(content: bytes, version: int) -> ModelFile:
    if version == 1:
        model = format_1.migrate(msgspec.json.decode(content))
    else:
        model = msgspec.json.decode(content, type=ModelFile)
    if version == 2:  # format 3 only adds keys, whose defaults predict as format 2 did
        model = msgspec.structs.replace(model, format=FORMAT)
    if model.format != FORMAT or not model.fits_together():
        raise ValueError("its terms, columns and weights disagree")
    return model
