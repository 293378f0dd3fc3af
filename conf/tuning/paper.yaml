# @package _global_
# The authors' settings for each pair, chosen on target labels: METHOD.csv in this folder.
tuning: paper
