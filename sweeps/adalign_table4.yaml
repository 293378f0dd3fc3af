# ADAlign's Table 4 is the Macro-F1 of Table 1's runs.
defaults:
  - adalign_table1
