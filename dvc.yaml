# Each stage that reads rows depends on ${data}, since Parquet is read where it lies.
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
    params: [target, seed, train_fraction, split, split_by]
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
    params: [drop, categorical, log, degree, intercept, scaler]
    outs:
      - data/interim/terms.json
      - data/interim/triangles.npy

  train:
    cmd: python -m stages.train
    deps:
      - data/interim/terms.json
      - data/interim/triangles.npy
      - stages/__init__.py
      - stages/train.py
      - fitline
    params: [solver, lr, tolerance, max_itr, initial_weight, l2, coverage]
    outs:
      - model/model.json: {cache: false}
      - plots/rss_by_step.json: {cache: false}
      - plots/rss_by_lr.json: {cache: false}
      - plots/coefficients.json: {cache: false}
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
      - plots/predictions.csv  # holds rows, so it goes to DVC's cache and not to git
      - plots/train.png: {cache: false}
      - plots/test.png: {cache: false}
      - plots/residuals.png: {cache: false}
    metrics:
      - metrics/evaluate.json: {cache: false}

plots:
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
  - steps_by_lr:
      template: plots/templates/log.json
      x: lr
      y: {plots/rss_by_lr.json: steps}
      title: Steps that each lr would take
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
      template: bar_horizontal_sorted
      x: weight
      y: {plots/coefficients.json: term}
      title: Largest scaled coefficients
      x_label: weight of the scaled term
  - plots/train.png
  - plots/test.png
  - plots/residuals.png
