"""scDASFK (Su et al. 2023): fuzzy clustering of cells in the latent space of a denoising network."""
