"""A feed that rewards quarrels. Does it make echo chambers stronger, or weaker?"""

from netcog import ext


@ext.ranking
def divisive(posts, reader):
    """The posts that have both likes and dislikes come first."""
    return sorted(posts, key=lambda post: -min(post.likes, post.dislikes))
