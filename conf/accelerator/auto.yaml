# @package _global_
accelerator: auto
