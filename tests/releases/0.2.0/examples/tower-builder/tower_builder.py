"""A Builder for Blocktalk that stacks up whichever colour was named last."""

import re

from parser_worker.public import MDC_ARENA, Act, Message, Moment, Place, carry_out


class TowerBuilder:
    def __init__(self) -> None:
        """Called once a job, with no arguments. Load your model here."""

    def act(self, moment: Moment) -> Act:
        messages = [event for event in moment.events if isinstance(event, Message)]
        heard = " ".join(each.text.lower() for each in messages if each.part == "architect")
        colours = [word for word in re.findall("[a-z]+", heard) if word in MDC_ARENA.names]
        if not colours:
            return Act(text="which colour should I use?")
        x, y, z = moment.last_move.cell if moment.last_move else (0, 1, 0)
        while (x, y, z) in moment.world:
            y += 1
        moves = (Place(colours[-1], (x, y, z)),)
        if carry_out(moves, moment.world, MDC_ARENA).impossible:
            return Act(text=f"where should the {colours[-1]} block go?")
        return Act(moves)
