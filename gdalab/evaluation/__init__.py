"""Label-free selection, scoring by target labels, and result files."""
