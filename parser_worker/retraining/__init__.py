"""Training a model on a project's material, and choosing which weights the project uses."""
