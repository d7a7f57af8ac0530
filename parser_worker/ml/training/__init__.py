"""What the trainers share. Each model has its own `training`, which needs the `train` extra."""
