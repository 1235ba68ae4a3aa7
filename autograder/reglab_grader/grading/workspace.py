"""A notebook's running state, which survives the death of its process by running its good cells again."""

import contextlib
from collections.abc import Iterator
from typing import Any, NamedTuple

from reglab_grader.grading.sandbox.launcher import Launcher
from reglab_grader.grading.sandbox.session import Ran, Session
from reglab_grader.grading.sandbox.watchdog import StoppedError

# The instructor's own cells may load libraries, however tight the limit on students' cells.
SETUP_SECONDS = 120


class Loan(NamedTuple):
    """Names to borrow from the reference, each with its renamed keywords, and the cells that define them."""

    names: dict[str, dict[str, str]]
    cells: list[str]


class Workspace:
    """With a `loan`, the borrowed names keep their values whatever the cells define."""

    def __init__(self, launcher: Launcher, files: dict[str, bytes], timeout: float, loan: Loan | None = None) -> None:
        self.launcher, self.files, self.timeout, self.loan = launcher, files, timeout, loan
        self.history: list[tuple[str, float]] = []
        self._session: Session | None = None
        self._spent = 0.0

    @property
    def spent(self) -> float:
        """Seconds charged to the student's code so far."""
        return self._spent + (self._session.watchdog.total if self._session else 0)

    @property
    def session(self) -> Session:
        while self._session is None:
            session = self._session = Session(self.launcher, self.files)
            if self.loan and self.loan.names:
                self._borrow(session, self.loan, fresh=True)
            for index, (source, seconds) in enumerate(self.history):
                try:
                    session.run(source, seconds)
                except StoppedError:
                    del self.history[index]
                    self.close()
                    break
        return self._session

    def run(self, source: str, trusted: bool = False) -> Ran:
        seconds = max(self.timeout, SETUP_SECONDS * trusted)
        try:
            ran = self.session.run(source, seconds)
        except StoppedError:
            self.close()
            raise
        self.history.append((source, seconds))
        return ran

    def close(self) -> None:
        if self._session:
            self._spent = self.spent
            self._session.close()
            self._session = None

    @contextlib.contextmanager
    def borrowing(self, loan: Loan) -> Iterator[None]:
        """Put the reference's values in place of the notebook's own for a while, with no cell run again."""
        session = self.session
        self._borrow(session, loan, fresh=False)
        yield
        if self._session is session and session.lender:
            session.lender.close()
            session.lender = None
            self._tell({"op": "give_back"})

    @contextlib.contextmanager
    def reforming(self, forms: dict[str, Any]) -> Iterator[None]:
        """For a while, have these functions of the notebook's return their results in these forms."""
        session = self.session
        self._tell({"op": "reform", "forms": forms})
        yield
        if self._session is session:
            self._tell({"op": "give_back"})

    def _tell(self, message: dict[str, Any]) -> None:
        try:
            self.session.request(message, self.timeout)
        except StoppedError:
            self.close()

    def _borrow(self, session: Session, loan: Loan, fresh: bool) -> None:
        lender = session.lender = Session(self.launcher, self.files)
        # Where the student's code has run, it may be what ends the session. The next request then reports that.
        excused = () if fresh else (StoppedError,)
        try:
            for source in loan.cells:
                lender.run(source, SETUP_SECONDS)
            lender.request({"op": "lend", "names": loan.names}, SETUP_SECONDS)
            with contextlib.suppress(*excused):
                session.request({"op": "borrow", "names": loan.names}, SETUP_SECONDS if fresh else self.timeout)
        except StoppedError as error:
            raise RuntimeError(f"the reference for {min(loan.names)} {error.cause}") from error
