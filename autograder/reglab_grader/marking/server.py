"""The marking page's requests. Jupyter Server brings the token, the XSRF check and JupyterHub's login."""

import contextlib
import getpass
import secrets
from pathlib import Path
from typing import Any

from jupyter_server.auth.decorator import authorized
from jupyter_server.base.handlers import APIHandler, JupyterHandler
from jupyter_server.serverapp import ServerApp
from jupyter_server.utils import url_escape, url_path_join
from markupsafe import Markup
from sqlalchemy.exc import OperationalError
from tornado import web

from reglab_grader.course import Course
from reglab_grader.errors import UserError
from reglab_grader.grading.graded_notebook import graded_cells, graded_path
from reglab_grader.marking.desk import ConflictError, Desk, Marker, Place, Seen
from reglab_grader.marking.views import view
from reglab_grader.marks.giving import Entry
from reglab_grader.marks.gradebook import open_gradebook
from reglab_grader.nbgrader_settings import nbgrader_config
from reglab_grader.pages import FOLDER, render
from reglab_grader.pages.formulas import font_file

PATH = "reglab/mark"
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src 'self' data:; frame-ancestors 'self'"


class Room:
    """A course's desks, one an assignment. `marker` is the name that a page starts with."""

    def __init__(self, course: Course, marker: str = "") -> None:
        self.course, self.marker = course, marker
        self._desks: dict[str, Desk] = {}
        self._open = contextlib.ExitStack()

    def desk(self, name: str) -> Desk:
        if name not in self._desks:
            (assignment,) = self.course.assignments([name])
            if assignment not in self._desks:
                session = self._open.enter_context(open_gradebook(self.course)).db
                self._desks[assignment] = Desk(self.course, session, assignment)
            self._desks[name] = self._desks[assignment]
        return self._desks[name]

    def close(self) -> None:
        self._open.close()


class _Page(JupyterHandler):
    auth_resource = "contents"

    def initialize(self, room: Room) -> None:
        self.room = room

    def get_login_url(self) -> str:
        if isinstance(self.serverapp, _MarkingServer):
            raise web.HTTPError(403)
        return super().get_login_url()

    def write_error(self, status_code: int, **details: Any) -> None:
        error = details.get("exc_info", [None, None])[1]
        if isinstance(error, UserError):
            self.set_status(404)
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        refused = "Open the whole address that `reglab mark` printed, with its token."
        self.finish(str(error) if isinstance(error, UserError) else refused if status_code == 403 else self._reason)


class _Marking(_Page):
    @web.authenticated
    @authorized
    def get(self, assignment: str) -> None:
        nonce, user = secrets.token_hex(16), self.current_user
        self.set_header("Content-Security-Policy", f"{_POLICY}; script-src 'nonce-{nonce}'; connect-src 'self'")
        self.set_header("Cache-Control", "no-store")
        page = render(
            "marking",
            assignment=self.room.desk(assignment).assignment,
            base=url_path_join(self.base_url, PATH),
            marker=self.room.marker or (getpass.getuser() if user.name.startswith("Anonymous") else user.username),
            given=bool(self.room.marker),
            xsrf=self.xsrf_token.decode(),
            nonce=nonce,
            script=Markup((FOLDER / "marking.js").read_text(encoding="utf-8")),
        )
        self.finish(page)


class _Notebook(_Page):
    @web.authenticated
    @authorized
    def get(self, assignment: str) -> None:
        desk, student = self.room.desk(assignment), self.get_argument("student")
        if student not in desk.people:
            raise web.HTTPError(404)
        path = graded_path(self.room.course, desk.ledger.plan, student, self.get_argument("question", ""))
        self.set_header("Content-Security-Policy", _POLICY)
        self.finish(render("marking_notebook", assignment=desk.assignment, cells=graded_cells(path)))


class _Font(_Page):
    @web.authenticated
    @authorized
    def get(self) -> None:
        self.set_header("Content-Type", "font/ttf")
        self.finish(font_file().read_bytes())


class _Actions(APIHandler):
    auth_resource = "contents"

    def initialize(self, room: Room) -> None:
        self.room = room

    @web.authenticated
    @authorized
    def post(self, assignment: str) -> None:
        try:
            self.finish(act(self.room.desk(assignment), self.get_json_body() or {}))
        except UserError as error:
            self._refuse(400, str(error))
        except (KeyError, TypeError, ValueError) as error:
            self._refuse(400, f"The request was not understood: {error!r}")
        except (OperationalError, OSError) as error:
            self._refuse(503, f"The course cannot be written to just now ({getattr(error, 'orig', error)}).")

    def _refuse(self, status: int, message: str) -> None:
        self.set_status(status)
        self.finish({"message": message})


def act(desk: Desk, asked: dict[str, Any]) -> dict[str, Any]:
    """Do what one request asks, and give what the page should then show."""
    marker = Marker(str(asked["marker"])[:100], str(asked["window"]))
    place = Place(*map(str, asked["place"])) if asked.get("place") else None
    more: dict[str, Any] = {}
    if asked["do"] == "leave":
        desk.leave(marker)
        return {}
    desk.catch_up()
    try:
        match asked["do"]:
            case "save" if place:
                given, seen = asked["entry"], [Seen(*map(str, one)) for one in asked["seen"]]
                items = None if given["items"] is None else tuple(map(str, given["items"]))
                entry = Entry(items, None if given["points"] is None else float(given["points"]), str(given["comment"]))
                if desk.save(marker, place.question, seen, entry, asked["most"]):
                    more = {"conflict": "That answer has been replaced by a new one, so your mark does not count."}
            case "item" if place:
                points = None if asked["points"] is None else float(asked["points"])
                desk.change_item(marker, place.question, asked["most"], asked["was"], str(asked["text"]), points)
            case "question":
                place = desk.first_of(str(asked["id"]), marker)
            case "next" if place and desk.has(place):
                if (found := desk.next_after(place, marker)) is None:
                    desk.catch_up(fully=True)
                    found = desk.next_after(place if desk.has(place) else None, marker)
                more = {} if found else {"end": True}
                place = found or place
            case "step" if place and desk.has(place):
                place = desk.beside(place, int(asked["by"]))
            case "apart" if place and desk.has(place):
                desk.stacks[place.question].set_apart(place.student)
    except ConflictError as error:
        more = {"conflict": f"Not saved. {error}"}
    return view(desk, marker, place) | more


def _load_jupyter_server_extension(server: ServerApp) -> None:
    """The course is the one that Formgrader would open from the server's folder."""
    root = Path(server.root_dir) / nbgrader_config(Path(server.root_dir)).CourseDirectory.get("root", "")
    room = server.room if isinstance(server, _MarkingServer) else Room(Course(root))
    routes = {"-font": _Font, "/([^/]+)": _Marking, "/([^/]+)/notebook": _Notebook, "/([^/]+)/act": _Actions}
    base = url_path_join(server.base_url, PATH)
    server.web_app.add_handlers(".*$", [(base + route, handler, {"room": room}) for route, handler in routes.items()])


class _MarkingServer(ServerApp):
    """It serves the page alone: its token gives a fellow marker no kernel, terminal or file."""

    default_services: Any = ()
    room: Room


def serve(room: Room, assignment: str, ip: str, port: int | None, browser: bool) -> tuple[str, ServerApp]:
    """The page's address, and a server for it that is ready to start."""
    server, token, path = _MarkingServer.instance(), secrets.token_hex(24), f"{PATH}/{url_escape(assignment)}"
    server.room = room
    options = {"ip": ip, "root_dir": room.course.root, "default_url": f"/{path}", "open_browser": browser}
    options |= {"allow_root": True, "answer_yes": True, "log_level": "ERROR", "terminals_enabled": False}
    options |= {} if port is None else {"port": port, "port_retries": 0}
    server.jpserver_extensions = {"reglab_grader.marking": True}
    arguments = [f"--ServerApp.{name}={value}" for name, value in options.items()]
    server.initialize([*arguments, f"--IdentityProvider.token={token}"], find_extensions=False)
    return f"{url_path_join(server.connection_url, path)}?token={token}", server
