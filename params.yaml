# Try a value with `dvc exp run -S lr=0.05`, or edit it here and run `dvc repro`.

# load
data: data/raw/housing.txt  # a file, or a folder of files with the same columns
read:  # null: worked out from the file
  separator: null  # one character, tab or space
  decimal: null  # "." or ","
  encoding: null  # such as utf-8, cp1252 or gbk
  header: null  # true or false
  sheet: null  # a workbook's sheet, by name or number
  dates: null  # day-first or month-first
  totals: skip  # keep: no row is ever taken for a total
  missing: []  # further values that mean "missing" in any column, such as -200

# split
target: null  # the column to predict; null: the last one
family: auto  # normal, binomial (yes/no) or poisson (counts and amounts)
positive: null  # under binomial, the label that counts as 1
exposure: null  # under poisson, a column that the prediction is proportional to
weight: null  # a column of row weights
seed: 42  # seeds the split and the folds
train_fraction: 0.8  # share of the rows to train on; 1: no test set
split: random  # random, group or ordered
split_by: null  # the column that holds the group, or the order
horizon: null  # forecast up to this many steps ahead, from the target's own past
series: []  # the columns that name each series

# normalise
columns: []  # if not empty, the only features, beside those that other params name
drop: []  # columns to leave out
categorical: []  # columns to treat as categories
baseline: []  # reference levels, such as [region=west]
log: []  # columns to take the logarithm of
incomplete: fill  # skip: don't fit rows with a missing number
errors_by: null  # the column to cluster standard errors by
terms: plain  # auto: search for curves, calendar parts, pairs and a logged target
degree: 1  # products of numeric columns up to this degree
curves: []  # numbers or dates whose effect may bend
calendar: []  # dates that add their weekday, month and hour
pairs: []  # interactions, such as [[age, smoker]]
intercept: true  # false: the fit goes through the origin
scaler: standard  # standard, minmax, mean or none

# train
solver: gd  # gd (gradient descent), loop (that of stages/descent.py) or exact
lr: 0.1  # step size, or auto
tolerance: 1.0e-10  # stop once every component of the gradient is smaller
max_itr: 5000000  # most steps; null: no cap, or a million for `loop`
initial_weight: 1  # where every weight starts
l2: 0  # ridge penalty, or auto
l1: 0  # lasso penalty, or auto
errors: auto  # auto, classical, robust or cluster
coverage: 0.9  # share of new rows that a prediction interval should hold
