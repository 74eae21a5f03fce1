"""A mind with the ego bias that people show: it claims more ties of its own than it has."""

from netcog import ext


@ext.mind
def boastful(question, usual):
    """Claims a tie with a fifth of the people to whom it would otherwise say no."""
    me = question.persona.name
    if question.kind != "tie" or question.person != me:
        return None
    honest = usual(question)
    return {name: tied or question.key.happens(0.2, name) for name, tied in honest.items()}
