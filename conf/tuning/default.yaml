# @package _global_
tuning: default
