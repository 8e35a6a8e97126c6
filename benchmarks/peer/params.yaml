data: data/raw/housing.txt
seed: 42
train_fraction: 0.8
drop: []
alpha: 1.0e-8
sparse: false
boosting: false
logistic: false
