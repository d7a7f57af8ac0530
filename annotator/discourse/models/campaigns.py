from annotator.assignments.models import Pool


class Campaign(Pool):
    """Discourse work. Its items are whole games."""
