"""The material, the people, and the discourse editor."""
