"""The rule by which one fault is paid for once, under `reglab grade` and in a kernel alike."""

from collections.abc import Collection, Iterable


def lendable(earlier: Iterable[tuple[Collection[str], bool]], own: Collection[str]) -> set[str]:
    """The answers that a test may be tried again with from the reference: those that have already lost points.

    `earlier` gives, for each test above this one, the answers that it marks and whether it passed.
    `own` are the answers that this test marks; a test that marks none by name borrows nothing.
    """
    return {name for answers, passed in earlier if not passed for name in answers} - set(own) if own else set()
