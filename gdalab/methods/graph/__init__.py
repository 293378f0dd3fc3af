"""The baselines of the SLOGAN paper. Those that read only embeddings work at both levels."""
