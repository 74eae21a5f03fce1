"""Django's own runserver, held to the same rule on addresses as `netcog serve`."""

from typing import Any

from django.conf import settings
from django.core.management.base import CommandError
from django.core.management.commands import runserver

from netcog import NetcogError
from netcog_web import guard


class Command(runserver.Command):
    def run(self, **options: Any) -> None:
        address = vars(self)["addr"]
        try:
            guard.check_may_serve(address)
        except NetcogError as error:
            raise CommandError(error) from None
        settings.ALLOWED_HOSTS.append(f"[{address}]" if ":" in address else address)
        super().run(**options)
