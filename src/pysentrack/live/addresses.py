"""The address of a stream or a camera, and the name by which it is shown, which has no password in it."""

import re
from dataclasses import dataclass, field

_URL = re.compile(r"([a-z][a-z0-9+.-]{0,15})://(.*)", re.IGNORECASE | re.DOTALL)
_HOST = re.compile(r"(?:[^/?#]*@)?((?:[\w.-]+|\[[0-9a-f:.]+\])(?::\d{1,5})?)(?:[/?#][^@]*)?", re.IGNORECASE)
_WEBCAM = re.compile(r"(?:/dev/video)?([0-9]{1,2})")


@dataclass(frozen=True)
class Address:
    """Where live footage comes from. Only `name` may be printed, logged or stored."""

    name: str
    secret: str = field(repr=False)
    """What is opened: a URL, or a webcam's number."""

    @classmethod
    def of(cls, source: str) -> "Address | None":
        """None if the text is neither a URL nor a webcam.

        The name has only the scheme, the host and the port. Cameras take passwords before the host, in the query and
        even in the path. Where an unescaped one leaves doubt about which part is the host, that is left out too.

        >>> Address.of("rtsp://admin:hunter2@10.0.0.5:554/main?token=abc").name
        'rtsp://10.0.0.5:554'
        """
        if webcam := _WEBCAM.fullmatch(source):
            return cls(f"camera {int(webcam[1])}", webcam[1])
        if not (url := _URL.fullmatch(source.strip())):
            return None
        host = _HOST.fullmatch(url[2])
        return cls(f"{url[1]}://{host[1] if host else '...'}", url[0])


def may_hold_password(text: str) -> bool:
    """Whether some text could be an address, however mistyped, so that an error must not quote it."""
    return bool(re.search(r":/|[@=]", text))
