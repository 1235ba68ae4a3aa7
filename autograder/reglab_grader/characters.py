"""Characters that would be invisible, or would steer a terminal or a line's direction, as ones that can be seen."""

import re

_HIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202d\u202e\ud800-\udfff]")


def visible(text: str) -> str:
    """ESC becomes ␛ and NUL ␀. What has no such picture becomes �."""
    return _HIDDEN.sub(lambda found: chr(0x2400 + ord(found[0])) if found[0] < " " else "\ufffd", text)
