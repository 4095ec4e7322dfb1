"""scTCA: a Transformer-CNN autoencoder that denoises the copy-number profiles of single cells."""
