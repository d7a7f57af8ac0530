"""Training. Plain Python. Each model's folder has a `trainer`, which needs PyTorch from the `train` extra."""
