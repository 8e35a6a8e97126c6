# Each stage that reads rows depends on ${data}, since Parquet is read where it lies.
# An output that holds the text of a cell goes to DVC's cache. Those with `cache: false` go to git.
stages:
  load:
    cmd: python -m stages.load
    deps:
      - ${data}
      - stages/__init__.py
      - stages/load.py
      - fitline
    params: [data, read]
    outs:
      - data/interim/table

  split:
    cmd: python -m stages.split
    deps:
      - ${data}
      - data/interim/table
      - stages/__init__.py
      - stages/split.py
      - fitline
    params: [target, family, positive, exposure, weight, seed, train_fraction, split, split_by, horizon, series]
    outs:
      - data/interim/split.json

  normalise:
    cmd: python -m stages.normalise
    deps:
      - ${data}
      - data/interim/table
      - data/interim/split.json
      - stages/__init__.py
      - stages/normalise.py
      - fitline
    params: [columns, drop, categorical, baseline, log, incomplete, errors_by, terms, degree, curves, calendar, pairs, intercept, scaler]
    outs:
      - data/interim/terms.json
      - data/interim/triangles.npy

  train:
    cmd: python -m stages.train
    deps:
      - ${data}
      - data/interim/table
      - data/interim/split.json
      - data/interim/terms.json
      - data/interim/triangles.npy
      - stages/__init__.py
      - stages/train.py
      - stages/descent.py
      - fitline
    params: [solver, lr, tolerance, max_itr, initial_weight, l2, l1, errors, coverage]
    outs:
      - model/model.json
      - plots/importance.json
      - plots/shapes.json
      - plots/coefficients.json
      - plots/rss_by_step.json: {cache: false}
      - plots/rss_by_lr.json: {cache: false}
    metrics:
      - metrics/train.json: {cache: false}

  evaluate:
    cmd: python -m stages.evaluate
    deps:
      - ${data}
      - data/interim/table
      - data/interim/split.json
      - model/model.json
      - stages/__init__.py
      - stages/evaluate.py
      - fitline
    outs:
      - plots/predictions.csv
      - plots/train.png: {cache: false}
      - plots/test.png: {cache: false}
      - plots/residuals.png: {cache: false}
    metrics:
      - metrics/evaluate.json: {cache: false}

plots:
  - importance:
      template: plots/templates/bars.json
      x: importance
      y: {plots/importance.json: effect}
      title: Importance of each effect
      x_label: its standard deviation, as a share of the target's
  - effects:
      template: plots/templates/shapes.json
      x: effect
      y: {plots/shapes.json: adds}
      title: What the strongest effects add to a prediction
  - predicted_against_actual:
      template: plots/templates/points.json
      x: actual
      y: {plots/predictions.csv: predicted}
      title: Predicted against actual
  - residual_against_predicted:
      template: plots/templates/points.json
      x: predicted
      y: {plots/predictions.csv: residual}
      title: Residual against predicted
      y_label: actual − predicted
  - coefficients:
      template: plots/templates/bars.json
      x: weight
      y: {plots/coefficients.json: term}
      title: Largest scaled coefficients
      x_label: weight of the scaled term
  - plots/train.png
  - plots/test.png
  - plots/residuals.png
  - rss_by_step:
      template: plots/templates/steps.json
      x: step
      y: {plots/rss_by_step.json: rss}
      title: Training RSS by step
      y_label: RSS
  - rss_by_lr:
      template: plots/templates/log.json
      x: lr
      y: {plots/rss_by_lr.json: rss}
      title: Training RSS that each lr would reach
      y_label: RSS
