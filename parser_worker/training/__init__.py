"""Training. The only package that imports PyTorch, which the `train` extra installs."""
