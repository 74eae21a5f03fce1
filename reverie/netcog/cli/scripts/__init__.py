"""The reference study's scripts, behind the launchers in `reverie/backend_server/`."""
