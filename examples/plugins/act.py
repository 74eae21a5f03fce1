"""A shock to one tie, where isolation hits all of someone's ties at once."""

from netcog import ext


@ext.act
class Quarrel(ext.Act):
    """Two people fall out, and do not speak for a while."""

    one: ext.Person
    other: ext.Person
    hours: float = 24

    def check(self, town):
        if self.one == self.other:
            raise ext.NetcogError("It takes two to quarrel. Name someone else.")

    def apply(self, town):
        town.keep_apart(self.one, self.other, minutes=60 * self.hours)
        town.remember(self.one, f"You have fallen out with {self.other}.")
        town.remember(self.other, f"You have fallen out with {self.one}.")

    def __str__(self):
        return f"{self.one} and {self.other} fall out for {self.hours:g} hours"
