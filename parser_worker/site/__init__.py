"""What must know every app: the addresses, the home page, the demo and deletions."""
