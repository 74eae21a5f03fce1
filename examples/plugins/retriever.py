"""An agent that forgets: the duller a memory is, the sooner it goes if it is not used."""

from netcog import ext


@ext.retriever
def forgetful(search):
    """Keeps an unused memory for 20 minutes for each point of its importance."""
    kept = [
        memory
        for memory in search.memories
        if memory.origin == "history" or search.hours_unused(memory) < search.importance(memory) / 3
    ]
    return search.best(kept)
