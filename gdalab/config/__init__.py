"""Composing settings with Hydra and building objects from them."""
