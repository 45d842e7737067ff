"""Writes locum's events for pytest and unittest. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import functools
import os
import re
import sys
import time
import traceback

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Generator
    from typing import Any

VARIABLE = "LOCUM_RESULTS"
MAX_FIELD = 8000
# A test keeps the worst outcome that any of its steps had.
RANK = {"": 0, "pass": 1, "skip": 2, "fail": 3}
FRAME = re.compile(r'^\s*(?:E\s+)?File "([^"<]+)", line (\d+)|^([^\s:<]+\.py):(\d+): ', re.MULTILINE)
LIBRARY = re.compile(r"/(site-packages|dist-packages|lib/python[\d.]*)/")
# Tests may replace these while they run, so the real ones are kept.
write = os.write
environ = os.environ


class Events:
    """The events of one run. While it lasts, no other runner is reported."""

    def __init__(self, runner: str, folder: str) -> None:
        self.folder = folder
        self.pid = os.getpid()
        self.cwd = os.getcwd()
        self.outcomes: dict[tuple[str, str], tuple[str, str, str]] = {}
        name = f"{int(time.time() * 1000)}-{self.pid}-{os.urandom(4).hex()}.events"
        self.fd = os.open(os.path.join(folder, name), os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
        self.emit("start", runner)

    @classmethod
    def claim(cls, runner: str) -> Events | None:
        folder = environ.pop(VARIABLE, "")
        return cls(runner, folder) if os.access(folder, os.W_OK) else None

    def emit(self, *fields: str) -> None:
        escaped = (f[:MAX_FIELD].replace("\\", "\\\\").replace("\t", "\\t").replace("\n", "\\n") for f in fields)
        write(self.fd, ("\t".join(escaped) + "\n").encode("utf-8", "replace"))

    def note(self, test: tuple[str, str], outcome: str, place: str = "", message: str = "") -> None:
        """Takes the outcome of one step of a test, which is given as its file and its name."""
        if RANK[outcome] > RANK[self.outcomes.get(test, ("",))[0]]:
            self.outcomes[test] = (outcome, place, message)

    def finish(self, test: tuple[str, str]) -> None:
        if test in self.outcomes:
            outcome, place, message = self.outcomes.pop(test)
            file, name = test
            self.emit("test", outcome, file, name, file, place, message)

    def place(self, trace: str) -> str:
        """Returns the innermost place in a traceback that is not in a library."""
        frames = [(m[1] or m[3], m[2] or m[4]) for m in FRAME.finditer(trace)]
        own = [f"{file}:{line}" for file, line in frames if not LIBRARY.search(file)]
        return os.path.normpath(os.path.join(self.cwd, own[-1])) if own else ""

    def did_not_load(self, file: str, trace: str) -> None:
        message = error_of(trace)
        kind = "stopped_early" if re.match(r"SystemExit|KeyboardInterrupt", message) else "did_not_build"
        self.emit("fault", kind, file, self.place(trace), message)

    def stopped(self, message: str) -> None:
        self.emit("fault", "stopped_early", "", "", message)

    def end(self) -> None:
        # A forked child that unwinds through the runner must not end its parent's run.
        if os.getpid() != self.pid:
            return
        for test in list(self.outcomes):
            self.finish(test)
        self.emit("end")
        os.close(self.fd)
        environ[VARIABLE] = self.folder


def trace_of(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if frame.filename != __file__]
    return "".join(traceback.format_list(own) + traceback.format_exception_only(type(error), error))


def error_of(trace: str) -> str:
    """Returns a traceback's error without its frames, in pytest's layout or Python's."""
    marked = re.findall(r"^E   (.*)", trace, re.MULTILINE)
    if marked:
        trace = "\n".join(marked)
    return re.split(r'(?m)^ +File ".*\n(?: .*\n)*', trace)[-1].strip()


def hook_pytest(config: Any) -> None:
    config.default_plugins += (__name__,)


def hook_options(**options: bool) -> Callable[[Any], Any]:
    """Does what pytest.hookimpl does, which cannot be imported while pytest is still loading."""

    def mark(hook: Any) -> Any:
        hook.pytest_impl = options
        return hook

    return mark


@hook_options(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: Any) -> Generator[None, Any, None]:
    asked = vars(early_config.known_args_namespace)
    listings = ("help", "version", "collectonly", "markers", "showfixtures", "setuponly", "setupplan")
    events = None if any(asked.get(name) for name in listings) else Events.claim("pytest")
    if events is None:
        yield
        return
    plugin = PytestPlugin(events, early_config)
    early_config.pluginmanager.register(plugin, "locum")
    early_config.add_cleanup(plugin.end)
    outcome = yield
    if outcome.excinfo:
        error = outcome.excinfo[1]
        plugin.accounted_for = True
        events.did_not_load("", trace_of(error.__cause__ or error))


@hook_options(tryfirst=True)
def pytest_configure(config: Any) -> None:
    """Turns fail-fast off, in the run that is reported and in its xdist workers."""
    if config.pluginmanager.has_plugin("locum") or "locum" in getattr(config, "workerinput", ()):
        config.option.maxfail = 0
        config.option.continue_on_collection_errors = True


class PytestPlugin:
    """Reports one pytest session. Under xdist it runs in the controller, which gets the workers' reports."""

    def __init__(self, events: Events, config: Any) -> None:
        self.events = events
        self.root = str(getattr(config, "rootpath", None) or config.rootdir)
        self.finished: set[str] = set()
        self.accounted_for = False
        # Absolute paths are worked out once a file, and not while a test may have replaced os.path.
        self.files: dict[str, str] = {}

    def identify(self, report: Any) -> tuple[str, str]:
        file, _, name = report.nodeid.partition("::")
        if file not in self.files:
            self.files[file] = os.path.normpath(os.path.join(self.root, file))
        return self.files[file], name or "(file)"

    def cause(self, report: Any) -> tuple[str, str]:
        if hasattr(report, "wasxfail"):
            return "", f"expected to fail {report.wasxfail}"
        if isinstance(report.longrepr, (tuple, list)):
            file, line, reason = report.longrepr
            return f"{os.path.join(self.root, file)}:{line}", reason
        trace = report.longreprtext
        crash = getattr(report.longrepr, "reprcrash", None)
        if crash is None:
            return self.events.place(trace), error_of(trace)
        if LIBRARY.search(str(crash.path)):
            return self.events.place(trace), crash.message
        return f"{crash.path}:{crash.lineno}", crash.message

    @hook_options(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["locum"] = True

    def pytest_collectreport(self, report: Any) -> None:
        test = self.identify(report)
        if report.failed:
            self.events.did_not_load(test[0] if test[0].endswith(".py") else "", report.longreprtext)
        elif report.skipped:
            self.events.note(test, "skip", *self.cause(report))
            self.events.finish(test)

    def pytest_runtest_logreport(self, report: Any) -> None:
        test = self.identify(report)
        if report.failed or report.outcome == "rerun":
            self.events.note(test, "fail", *self.cause(report))
        elif report.skipped or hasattr(report, "wasxfail"):
            self.events.note(test, "skip", *self.cause(report))
        elif report.when == "call":
            self.events.note(test, "pass")
        if report.outcome == "rerun":
            # The project asked for another try, and only the last one counts.
            del self.events.outcomes[test]
        elif report.when not in ("setup", "call") and test in self.events.outcomes:
            self.finished.add(report.nodeid)
            self.events.finish(test)

    def pytest_keyboard_interrupt(self, excinfo: Any) -> None:
        self.events.stopped(excinfo.exconly())

    def pytest_internalerror(self, excinfo: Any) -> None:
        self.events.stopped(excinfo.exconly())

    def pytest_collection_finish(self, session: Any) -> None:
        self.wanted = {item.nodeid for item in session.items}

    @hook_options(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: list[str]) -> None:
        self.wanted = set(ids)

    @hook_options(tryfirst=True)
    def pytest_sessionfinish(self, exitstatus: int) -> None:
        self.accounted_for = True
        missing = len(getattr(self, "wanted", set()) - self.finished)
        usage_error = 4
        if exitstatus == usage_error:
            self.events.did_not_load("", str(sys.exc_info()[1] or "pytest could not use its arguments"))
        elif missing:
            self.events.stopped(f"pytest did not run {missing} of the tests that it collected")

    def end(self) -> None:
        if not self.accounted_for:
            self.events.did_not_load("", "pytest ended before it collected any test")
        self.events.end()


class Unittest:
    """Reports unittest runs, from the command line or from any runner that runs a TestSuite."""

    def __init__(self) -> None:
        self.events: Events | None = None
        self.running = False

    def around_program(self, run: Callable[..., None]) -> Callable[..., None]:
        """Wraps the start of unittest.main, which loads the tests and so may fail before any suite runs."""

        @functools.wraps(run)
        def wrapped(*args: Any, **kwargs: Any) -> None:
            events = Events.claim("unittest")
            if events is None:
                return run(*args, **kwargs)
            self.events = events
            try:
                return run(*args, **kwargs)
            except BaseException as error:
                # A suite that runs takes the events over, and the exit after it is the usual one.
                if self.events is events:
                    events.did_not_load("", trace_of(error))
                raise
            finally:
                if self.events is events:
                    self.events = None
                    events.end()

        return wrapped

    def around_suite(self, run: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(run)
        def wrapped(suite: Any, result: Any, *args: Any, **kwargs: Any) -> Any:
            events = self.events or Events.claim("unittest")
            self.events = None
            if events is None:
                return run(suite, result, *args, **kwargs)
            listener = ResultListener(events, result)
            try:
                return run(suite, result, *args, **kwargs)
            except BaseException as error:
                events.stopped(error_of(trace_of(error)))
                raise
            finally:
                listener.end()

        return wrapped


def hook_unittest(unittest: Any) -> None:
    # A project's own module may have the same name.
    if hasattr(unittest, "TestProgram"):
        hooks = Unittest()
        unittest.TestProgram.__init__ = hooks.around_program(unittest.TestProgram.__init__)
        unittest.TestSuite.run = hooks.around_suite(unittest.TestSuite.run)


class ResultListener:
    """Hears what one unittest result is told."""

    def __init__(self, events: Events, result: Any) -> None:
        self.events = events
        self.result = result
        result.failfast = False
        hearers: dict[str, Callable[..., None]] = {
            "addSuccess": lambda test: self.note(test, "pass"),
            "addSkip": lambda test, reason: self.note(test, "skip", "", str(reason)),
            "addExpectedFailure": lambda test, err: self.note(test, "skip", "", "expected to fail"),
            "addUnexpectedSuccess": lambda test: self.note(test, "fail", "", "passed, but is expected to fail"),
            "addFailure": self.failed,
            "addError": self.failed,
            "addSubTest": lambda test, subtest, err: self.failed(test, err) if err else None,
            "stopTest": lambda test: events.finish(self.identify(test)),
        }
        self.originals = {name: getattr(result, name) for name in hearers if hasattr(result, name)}
        for name, original in self.originals.items():
            setattr(result, name, functools.partial(self.relay, hearers[name], original))

    @staticmethod
    def relay(hear: Callable[..., None], original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        hear(*args, **kwargs)
        return original(*args, **kwargs)

    def identify(self, test: Any) -> tuple[str, str]:
        if type(test).__name__ == "_SubTest":
            test = test.test_case
        module = type(test).__module__
        if module == "unittest.loader":
            # This stands for a module that was skipped or did not load, and its method has the module's name.
            files = (os.path.join(entry, *test._testMethodName.split(".")) + ".py" for entry in sys.path)
            return next((os.path.abspath(file) for file in files if os.path.exists(file)), ""), "(file)"
        name = test.id()
        file = getattr(sys.modules.get(module), "__file__", None)
        if file is None or not name.startswith(module + "."):
            return self.events.cwd, name
        return os.path.join(self.events.cwd, file), name[len(module) + 1 :]

    def note(self, test: Any, outcome: str, place: str = "", message: str = "") -> None:
        self.events.note(self.identify(test), outcome, place, message)

    def failed(self, test: Any, err: Any) -> None:
        trace = trace_of(err[1])
        if type(test).__name__ == "_FailedTest":
            self.events.did_not_load(self.identify(test)[0], str(err[1]))
            return
        place = self.events.place(trace)
        self.note(test, "fail", place, error_of(trace))
        if type(test).__name__ == "_ErrorHolder" and test.id().startswith("setUp"):
            self.events.emit("fault", "stopped_early", "", place, f"{test.id()} failed, so its tests did not run")

    def end(self) -> None:
        for name, original in self.originals.items():
            setattr(self.result, name, original)
        if self.result.shouldStop:
            self.events.stopped("unittest was told to stop before its last test")
        self.events.end()
