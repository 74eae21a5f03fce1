"""The site, as Smallville's users start it: python manage.py runserver"""

import os

from django.core.management import execute_from_command_line

if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "netcog_web.settings"
    execute_from_command_line()
