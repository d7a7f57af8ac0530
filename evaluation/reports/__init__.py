"""Tables, charts and exports, for studies and campaigns."""
