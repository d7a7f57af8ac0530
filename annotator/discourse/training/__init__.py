"""Gold dialogues, the training round, and showing annotators their differences."""
