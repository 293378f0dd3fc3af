"""`method=auto`: linear models on several views of the data, combined without target labels."""

from gdalab.methods.auto.method import Auto, Views

__all__ = ["Auto", "Views"]
