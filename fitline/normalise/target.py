"""The form of the target: the one that the params give, and those that a search may try."""

import numpy as np
from msgspec import structs

from fitline.effects.features import Target
from fitline.errors import FitlineError
from fitline.fitting.response import FAMILIES, family_of, response_of
from fitline.normalise.features import number
from fitline.normalise.profile import Profile
from fitline.normalise.roles import Roles
from fitline.notes import Note
from fitline.split.dataset import Split

FEW_ROWS = 20  # in which any target may have just two values


def given_target(split: Split, roles: Roles, profile: Profile, intercept: bool) -> Target:
    family, name = family_of(split.family), split.target.name
    if name in roles.logged and not FAMILIES[family].may_be_logged:
        raise FitlineError(
            f'log: "{name}" is the target, which the {family} family takes as it is. '
            "Take it off the list, or set `family: normal`."
        )
    return _target(split, profile, family, name in roles.logged, intercept)


def targets_to_try(given: Target, split: Split, profile: Profile) -> list[Target]:
    """The simplest comes first. The others let effects multiply, so no target may be negative."""
    low, high = profile.numbers[given.name].range
    if not split.target.is_quantity or low < 0:
        return [given]
    response, targets = response_of(given), [given]
    if response.may_be_logged:
        targets.append(_target(split, profile, given.family, log=True))
    if split.family == "auto" and low < high:
        targets += [_target(split, profile, family) for family in response.rivals]
    return targets


def _target(
    split: Split, profile: Profile, family: str, log: bool = False, intercept: bool = True
) -> Target:
    figures = structs.asdict(number(split.target, profile, log, intercept))
    target = Target(**figures, family=family, labels=split.labels, is_relative=bool(split.horizon))
    response, mean = response_of(target), np.array(target.fill)
    if not response.slope(mean):
        only = f"{mean:g}"
        if split.labels:
            only = f'"{split.labels.positive if mean else split.labels.negative}"'
        raise FitlineError(
            f'"{target.name}" is {only} in every training row, so there is nothing to learn. '
            "Choose another `split` or `seed`, or add rows."
        )
    centre = response.centre(target.fill * profile.weight / profile.exposure) if intercept else 0.0
    return structs.replace(target, centre=centre)


def two_values_notes(target: Target, split: Split) -> list[Note]:
    """A variance is as large as the range allows only if every value lies at one of its ends."""
    low, high = target.range or (0, 0)
    greatest = (target.fill - low) * (high - target.fill)
    is_open = split.family == "auto" and not split.weight and split.train_rows >= FEW_ROWS
    if not is_open or not 0 < (1 - 1e-9) * greatest <= target.sd**2:
        return []
    return [
        Note(f"{target.name} has just two values. If they are classes, set `family: binomial`.")
    ]
