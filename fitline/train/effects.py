"""What the model file says of each effect, and notes on those that could mislead."""

from dataclasses import replace
from operator import attrgetter

import numpy as np
from msgspec import structs

from fitline.effects.design import Design
from fitline.effects.features import Inputs, Number
from fitline.effects.kinds import Values
from fitline.effects.matrix import LinearPredictor
from fitline.model.file import NewLevels, Strength
from fitline.names import listed
from fitline.notes import Note
from fitline.train.accumulators import Sample
from fitline.train.inference import Inference

NUMBER_POINTS, PAIR_POINTS = [0.1, 0.9], [0.01, 0.99]  # quantiles: of a number, of a pair's effect
NUDGE = 1e-4  # standard deviations of a number, over which an effect's slope is measured


def with_landmarks(
    effects: list[Strength], design: Design, weights: np.ndarray, sample: Inputs
) -> list[Strength]:
    """Gives each curve and pair two points to be described by, at which there are rows."""
    predictor, groups = LinearPredictor(design, weights), design.groups()
    numbers, found = {number.name for number in design.numbers}, []
    for effect in effects:
        names, points = design.effects[groups[effect.name][0]].features, []
        if len(names) == 2:
            order = np.argsort(predictor.sum_of(groups[effect.name], sample), kind="stable")
            rows = order[np.rint(np.multiply(PAIR_POINTS, sample.rows - 1)).astype(int)]
            points = [[float(sample[name][row]) for name in names] for row in rows]
        elif len(names) == 1 and names[0] in numbers:
            known = sample[names[0]][~sample.gaps_of(names[0])]
            ends = np.quantile(known, NUMBER_POINTS, method="nearest") if len(known) else [0, 0]
            points = [[float(end)] for end in ends] if ends[0] < ends[1] else []
        found.append(structs.replace(effect, between=points))
    return found


def average_effects(
    design: Design, weights: np.ndarray, numbers: list[Number], sample: Sample, mean_slope: float
) -> dict[str, float]:
    """Each number's average marginal effect: the mean over the rows of ∂prediction / ∂number.

    That is the slope of the inverse link times that of the fit. The first is a row's working
    weight, whose mean is known exactly. So only an effect that bends depends on the sample.
    """
    predictor, inputs = LinearPredictor(design, weights), Inputs.joined(sample.inputs)
    working_weights, found = np.concatenate(sample.weights), {}
    for number in filter(attrgetter("sd"), numbers):
        assert number.range
        own = [at for at, effect in enumerate(design.effects) if number.name in effect.features]
        has_steps = any(isinstance(design.effects[at], Values) for at in own)
        values, step = inputs[number.name], 1 if has_steps else NUDGE * number.sd
        steps = np.where(values + step > number.range[1], -step, step)
        moved = replace(inputs, values=inputs.values | {number.name: values + steps})
        slopes = (predictor.sum_of(own, moved) - predictor.sum_of(own, inputs)) / steps
        found[number.label] = float(mean_slope * np.average(slopes, weights=working_weights))
    return found


def effect_notes(
    effects: list[Strength],
    inference: Inference,
    new_levels: NewLevels | None,
    absent: list[str],
    confounded: list[str],
) -> list[Note]:
    """`absent` are the effects that a category determines, with the `confounded` numbers."""
    notes = []
    if new_levels and absent:
        text = f"Beside {listed(new_levels.categories)}, the rows can't tell the effect of"
        text += f" {listed(absent)}, which serves only to predict a new level."
        if confounded:
            text += f" Nor can they tell that of {listed(confounded)} by itself."
        notes.append(Note(text))
    if inference.on_few_clusters:
        text = f"Terms of {listed(inference.on_few_clusters)} rest on two clusters or fewer"
        notes.append(Note(f"{text}, so they have no p-value or bounds."))
    sets = (sorted([effect.name, *effect.cancels]) for effect in effects if effect.cancels)
    for names in dict.fromkeys(map(listed, sets)):
        text = f"The effects of {names} nearly cancel, so they are ranked by their sum."
        notes.append(Note(f"{text} None of them can be read alone."))
    return notes
