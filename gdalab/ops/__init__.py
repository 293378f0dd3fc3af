"""Tuned tensor operations. Each is tested against a dense float64 reference."""
