"""Why an action was not done, in a code for programs and a sentence for people."""


class Refusal(Exception):
    status = 400

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class NotAllowed(Refusal):
    status = 403


class Conflict(Refusal):
    status = 409


class Gone(Refusal):
    status = 410


class TooLarge(Refusal):
    status = 413


class Outage(Refusal):
    """Something of ours is down. The same action can succeed later."""

    status = 503
