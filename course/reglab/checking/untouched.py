"""A check leaves the notebook's variables and random state as they were."""

import contextlib
import copy
import random
from collections.abc import Iterator
from typing import Any

import numpy as np

from reglab.checking.names import CHANGEABLE, names_read


@contextlib.contextmanager
def untouched(namespace: dict[str, Any], candidate: Any) -> Iterator[None]:
    """Within the block, what the candidate reads of the notebook's data is a copy."""
    before, states = dict(namespace), (random.getstate(), np.random.get_state())
    read = {name: value for name, value in names_read(candidate, roughly=True).items() if isinstance(value, CHANGEABLE)}
    with contextlib.suppress(TypeError):  # a container that holds something with no copy, such as an open file
        namespace.update(copy.deepcopy(read) if read else ())
    try:
        yield
    finally:
        for name in namespace.keys() - before.keys():
            del namespace[name]
        namespace.update(before)
        random.setstate(states[0])
        np.random.set_state(states[1])
