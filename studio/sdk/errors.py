"""Errors that a step can catch."""


class RuleError(ValueError):
    """The step broke a rule of the step model. Another attempt would too, so there is none."""

    code = "invalid_directive"


class NotJsonError(RuleError):
    code = "not_json"


class TooLargeError(RuleError):
    code = "too_large"


class CapabilityError(Exception):
    """The Studio refused a call."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.message = message


class AgentDispatchError(CapabilityError):
    """`ctx.agents.launch` started nothing."""
