# Your own method: method=custom method._target_=package.Class +method.option=value
defaults:
  - source_only
  - _self_

_target_: ???
name: custom # Replaced by the class's name.
