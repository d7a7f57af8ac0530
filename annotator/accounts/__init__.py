"""Users, projects, roles, invitations and API tokens."""
