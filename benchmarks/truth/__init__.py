"""Checks an Architect's utterance against the world, from its text alone.

It builds on the literal Builder and on nothing else in Blocktalk, so a generator's mistake cannot be its mistake too.
"""
