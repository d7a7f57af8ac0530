"""What must know every app."""
