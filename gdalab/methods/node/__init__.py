"""The baselines of the ADAlign paper. Those that read only embeddings work at both levels."""
