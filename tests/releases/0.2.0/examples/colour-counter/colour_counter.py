"""A generator for Blocktalk that says which colour is still needed most."""

from collections import Counter

from parser_worker.public import Moment


class ColourCounter:
    def __init__(self) -> None:
        """Called once a job, with no arguments. Load your model here."""

    def generate(self, moment: Moment) -> str:
        needed = Counter(moment.target.values()) - Counter(moment.world.values())
        if not needed:
            return "you have all the blocks that you need"
        colour, count = needed.most_common(1)[0]
        return f"we need {count} more {colour}"
