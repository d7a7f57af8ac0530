"""A Builder who does exactly what the words say, or asks. It shares no code with the Architects."""
