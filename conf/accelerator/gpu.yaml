# @package _global_
accelerator: gpu
