"""Shocks to one tie, to several people at once, to the cast, and to what is believed of a tie."""

from netcog import ext


def _check_two(one: str, other: str) -> None:
    if one == other:
        raise ext.NetcogError(f"A tie takes two people, and both are {one}. Name someone else.")


@ext.act
class Cut(ext.Act):
    """Stop two people from talking with each other. Neither is told."""

    one: ext.Person
    other: ext.Person

    def check(self, town: ext.Context) -> None:
        _check_two(self.one, self.other)
        if town.are_apart(self.one, self.other):
            raise ext.NetcogError(f"The tie of {self.one} and {self.other} is cut already.")

    def apply(self, town: ext.Context) -> None:
        town.keep_apart(self.one, self.other)

    def __str__(self) -> str:
        return f"The tie of {self.one} and {self.other} is cut"


@ext.act
class Restore(ext.Act):
    """Let two people whose tie was cut talk again."""

    one: ext.Person
    other: ext.Person

    def check(self, town: ext.Context) -> None:
        if not town.are_apart(self.one, self.other):
            raise ext.NetcogError(f"The tie of {self.one} and {self.other} is not cut.")

    def apply(self, town: ext.Context) -> None:
        town.keep_apart(self.one, self.other, minutes=0)

    def __str__(self) -> str:
        return f"The tie of {self.one} and {self.other} is restored"


@ext.act
class Introduce(ext.Act):
    """Have two people meet and talk, as soon as both are free."""

    one: ext.Person
    other: ext.Person

    def check(self, town: ext.Context) -> None:
        _check_two(self.one, self.other)
        if gone := [name for name in (self.one, self.other) if name not in town.people]:
            raise ext.NetcogError(f"{gone[0]} is not in the town. Name someone else.")

    def apply(self, town: ext.Context) -> None:
        town.bring_together(self.one, self.other)

    def __str__(self) -> str:
        return f"{self.one} is introduced to {self.other}"


@ext.act
class IsolateGroup(ext.Act):
    """Stop the new conversations of several people at once, with each other too."""

    people: ext.People

    def apply(self, town: ext.Context) -> None:
        for name in self.people:
            town.keep_apart(name)

    def __str__(self) -> str:
        return f"Isolated: {', '.join(self.people)}"


@ext.act
class ReleaseGroup(ext.Act):
    """End what isolate_group did to these people."""

    people: ext.People

    def check(self, town: ext.Context) -> None:
        if not any(map(town.are_apart, self.people)):
            raise ext.NetcogError("None of them has been isolated by isolate_group.")

    def apply(self, town: ext.Context) -> None:
        for name in self.people:
            town.keep_apart(name, minutes=0)

    def __str__(self) -> str:
        return f"Released: {', '.join(self.people)}"


@ext.act
class Newcomer(ext.Act):
    """Bring in a member of the cast who has been dormant."""

    name: ext.Person

    def check(self, town: ext.Context) -> None:
        if self.name not in town.dormant:
            raise ext.NetcogError(
                f"{self.name} is not waiting to arrive. Start the run with --set "
                f'"dormant={self.name}", or give dormant under a protocol\'s town_settings.'
            )

    def apply(self, town: ext.Context) -> None:
        town.bring_in(self.name)

    def __str__(self) -> str:
        return f"{self.name} arrives in the town"


@ext.act
class Rumour(ext.Act):
    """Make some people believe that two others are friends, and follow the belief as a story."""

    one: ext.Person
    other: ext.Person
    to: ext.People
    label: str = "rumour"

    def check(self, town: ext.Context) -> None:
        _check_two(self.one, self.other)
        if {self.one, self.other} & set(self.to):
            raise ext.NetcogError("Tell the rumour to people other than the two whom it is about.")
        town.check_label(self.label)

    def apply(self, town: ext.Context) -> None:
        text = f"{self.one} and {self.other} have become close friends."
        town.tell(self.to, text, label=self.label, friends=(self.one, self.other))

    def __str__(self) -> str:
        return f"The rumour '{self.label}' has it that {self.one} and {self.other} are friends"
