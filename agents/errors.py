class Refusal(Exception):
    """Something was asked for that Hydra will not do. The text says what is wrong and how to mend it.

    Pages, the API and commands show it to the person; the tool layer shows it to the model.
    """


class Interruption(Exception):
    """A run cannot go on just now. It has not failed: it will restart from its stored steps."""
