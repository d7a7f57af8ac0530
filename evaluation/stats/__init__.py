"""Agreement, votes and scores. Plain Python."""
