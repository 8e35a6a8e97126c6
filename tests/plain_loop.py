"""Gradient descent with nothing but lists: the definition that fitline is held to."""


def scale(column, scaler):
    n = len(column)
    mean = sum(column) / n
    shift, size = {
        "standard": (mean, (sum((x - mean) ** 2 for x in column) / n) ** 0.5),
        "minmax": (min(column), max(column) - min(column)),
        "mean": (0, sum(abs(x) for x in column) / n),
        "none": (0, 1),
    }[scaler]
    return [(x - shift) / size for x in column], shift, size


def descend(rows, targets, lr, tolerance, max_itr, initial_weight):
    """Each row starts with a 1, for the intercept. Returns the weights and the steps taken."""
    weights = [initial_weight] * len(rows[0])
    for step in range(max_itr):
        gradient = [0.0] * len(weights)
        for row, target in zip(rows, targets, strict=True):
            error = sum(w * x for w, x in zip(weights, row, strict=True)) - target
            gradient = [g + error * x / len(rows) for g, x in zip(gradient, row, strict=True)]
        if max(abs(g) for g in gradient) < tolerance:
            return weights, step
        weights = [w - lr * g for w, g in zip(weights, gradient, strict=True)]
    return weights, max_itr
