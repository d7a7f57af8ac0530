"""Who works on what. Studies and campaigns share this one mechanism."""
