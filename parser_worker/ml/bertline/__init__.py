"""The parser of Thompson, Hunter and Asher (2024, section 5): BERTLine and a second pass for
Narration."""
