"""Catalogue, downloads, readers, generators and the paired DataModule."""
