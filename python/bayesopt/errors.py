"""What can go wrong. A request that raises one of these has changed nothing."""


class Error(Exception):
    """The base of all that bayesopt raises."""


class InvalidError(Error, ValueError):
    """A setting or an argument cannot work."""


class ParameterError(InvalidError):
    """A parameter is ill defined, or a value does not suit it."""


class OutcomeError(InvalidError):
    """An objective or constraint is ill defined, or a result does not suit it."""


class TrialError(InvalidError):
    """A trial does not exist, or is not in a state that allows the call."""


class SheetError(InvalidError):
    """A sheet or data frame is malformed or ambiguous."""


class ModelError(Error):
    """A model could not be fitted, or one of its parts misbehaved."""


class NoResultsError(Error):
    """The call needs a result, and there is none yet."""


class ExhaustedError(Error):
    """Every point has been tried or is pending."""


class StuckError(Error):
    """The strategy will not suggest a point, for the reason given."""


class StateError(Error):
    """A saved study is damaged, or does not fit its settings."""


class FileError(Error, OSError):
    """A file could not be read or written."""
