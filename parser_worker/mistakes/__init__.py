"""The queue of likely mistakes: people's links that a parser which never saw their dialogue
disputes."""
