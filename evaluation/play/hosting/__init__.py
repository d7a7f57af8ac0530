"""What managers do with rooms: making, following, stopping and paying."""
