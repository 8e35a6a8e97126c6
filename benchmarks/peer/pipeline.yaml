# The usual pipeline: pandas and scikit-learn, with Parquet between the stages.
stages:
  load:
    cmd: python stages/load.py
    deps: ["${data}", stages/load.py]
    params: [data]
    outs: [data/table.parquet]
  split:
    cmd: python stages/split.py
    deps: [data/table.parquet, stages/split.py]
    params: [seed, train_fraction]
    outs: [data/train.parquet, data/test.parquet]
  normalise:
    cmd: python stages/normalise.py
    deps: [data/train.parquet, data/test.parquet, stages/normalise.py]
    params: [drop, sparse]
    outs: [data/train_scaled, data/test_scaled, data/encoder.joblib]
  train:
    cmd: python stages/train.py
    deps: [data/train_scaled, stages/train.py]
    params: [alpha, boosting]
    outs: [data/model.joblib]
  evaluate:
    cmd: python stages/evaluate.py
    deps: [data/train_scaled, data/test_scaled, data/model.joblib, stages/evaluate.py]
    outs:
      - plots/train.png: {cache: false}
      - plots/test.png: {cache: false}
      - plots/residuals.png: {cache: false}
    metrics:
      - metrics/evaluate.json: {cache: false}
