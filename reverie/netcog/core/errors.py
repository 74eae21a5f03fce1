"""The ways in which a question, a mind or a plug-in can fail."""

from netcog_analysis.base.errors import NetcogError


class NoAnswerError(Exception):
    """A mind could not answer one question. The town falls back; a survey leaves a blank."""


class MindStoppedError(NetcogError):
    """A mind can answer nothing more for now. The run saves and stops."""


class PluginError(NetcogError):
    """A plug-in raised an error, or broke a rule. The message holds its traceback."""
