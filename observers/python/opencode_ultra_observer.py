"""Listens to pytest and unittest, and writes what src/verify/results/records.ts reads."""
import atexit
import os
import sys
import time

OBSERVERS = os.path.dirname(os.path.dirname(__file__))
INSIDE = "OPENCODE_ULTRA_INSIDE"
# Tests replace these with fakes.
open_file, now = open, time.time
ran_tests = False


def safely(function):
    """No fault of ours may reach the runner."""

    def call(*args):
        try:
            return function(*args)
        except Exception:
            return None

    return call


def is_inside():
    return ran_tests or OBSERVERS in os.environ.get(INSIDE, "")


def claim():
    """Only the outermost runner reports: one that a test starts is running fixtures."""
    global ran_tests
    if is_inside():
        return False
    os.environ[INSIDE] = os.environ.get(INSIDE, "") + OBSERVERS
    ran_tests = True
    return True


def record(entries):
    import json

    path = os.path.join(OBSERVERS, "records", "%d-%d.jsonl" % (now() * 1000, os.getpid()))
    with open_file(path, "a") as file:
        file.writelines(json.dumps(entry) + "\n" for entry in entries)


def skipped_files():
    """A rerun for some failures names the test files that it has no use for."""
    import json

    with open_file(os.path.join(OBSERVERS, "skipped.json"), encoding="utf-8") as file:
        return set(json.load(file))


def file_of(module):
    # Asking a lazy module for an attribute would load it.
    path = object.__getattribute__(module, "__dict__").get("__file__")
    return path and os.path.abspath(path)


def record_loaded():
    # Without a runner, only a script counts: a tool such as pylint may import what it reads.
    main = os.path.abspath(sys.argv[0])
    is_tool = "-packages" in main or os.path.basename(os.path.dirname(main)) in ("bin", "Scripts")
    if not is_inside() and is_tool:
        return
    library = os.path.dirname(os.__file__)
    files = [safely(file_of)(module) for module in list(sys.modules.values())]
    if os.path.isfile(main):  # Python has taken the script's own `__file__` away by now.
        files.append(main)
    record([{"loaded": [file for file in files if file and not file.startswith(library)], "outside": not is_inside()}])


class PytestPlugin:
    def __init__(self):
        self.tests = {}

    def pytest_sessionstart(self, session):
        self.root = str(getattr(session.config, "rootpath", None) or session.config.rootdir)
        self.is_ours = claim()

    def pytest_collection_modifyitems(self, items):
        skipped = safely(skipped_files)()
        if skipped:
            items[:] = [item for item in items if os.path.join(self.root, item.nodeid.partition("::")[0]) not in skipped]

    def pytest_collectreport(self, report):
        if not report.passed:
            safely(self.add)(report)

    def pytest_runtest_logreport(self, report):
        if report.when == "call" or not report.passed:
            safely(self.add)(report)

    def pytest_sessionfinish(self):
        if getattr(self, "is_ours", False):
            safely(record)([{"runner": True}] + list(self.tests.values()))

    def add(self, report):
        has_failed = self.tests.get(report.nodeid, {}).get("outcome") == "failed"
        if has_failed or report.outcome not in ("passed", "failed", "skipped"):
            return
        path, _, name = report.nodeid.partition("::")
        test = {"name": name, "file": os.path.join(self.root, path), "outcome": report.outcome}
        if report.failed:
            crash = getattr(report.longrepr, "reprcrash", None)
            test["message"] = "%s\n%s:%s" % (crash.message, crash.path, crash.lineno) if crash else report.longreprtext
        self.tests[report.nodeid] = test


def watch_pytest(module):
    get_config = module.get_config

    def with_plugin(*args, **options):
        config = get_config(*args, **options)
        safely(config.pluginmanager.register)(PytestPlugin())
        return config

    module.get_config = with_plugin


def describe_case(case):
    kind = type(case)
    if kind.__module__ == "unittest.loader":  # It stands for a module that failed to load, or skipped itself.
        # For a module that the command names, it has only the last part of that name.
        name = case._testMethodName
        named = [arg.replace(os.sep, ".").partition(name)[0] + name for arg in sys.argv[1:] if name in arg]
        stems = [each.replace(".", os.sep) for each in named + [name]]
        paths = [os.path.abspath(os.path.join(folder, stem + ".py")) for stem in stems for folder in sys.path]
        return next(({"file": path} for path in paths if os.path.exists(path)), {"name": name})
    module = kind.__module__
    if kind.__name__ == "_ErrorHolder":  # Such as "setUpClass (module.Class)".
        owner = case.id().partition("(")[2].rstrip(")")
        module = owner if owner in sys.modules else owner.rpartition(".")[0]
    return {"name": case.id(), "file": safely(file_of)(sys.modules.get(module))}


def record_unittest(started, result):
    tests = {case.id(): dict(describe_case(case), outcome="passed") for case in started}
    failed = result.failures + result.errors + [(case, "Unexpected success") for case in result.unexpectedSuccesses]
    for outcome, cases in (("skipped", result.skipped + result.expectedFailures), ("failed", failed)):
        for case, message in cases:
            if type(case).__name__ == "_SubTest":
                if outcome == "skipped":
                    continue
                case = case.test_case
            tests[case.id()] = dict(describe_case(case), outcome=outcome, message=message)
    record([{"runner": True}] + list(tests.values()))


def drop_cases(suite, skipped):
    for each in suite._tests:
        if hasattr(each, "_tests"):
            drop_cases(each, skipped)
    suite._tests = [each for each in suite._tests if hasattr(each, "_tests") or describe_case(each).get("file") not in skipped]


def watch_unittest(module):
    start_test, run = module.result.TestResult.startTest, module.TextTestRunner.run
    started = []
    state = {"is_ours": False, "is_running": False}

    def start_and_note(self, case):
        if state["is_running"]:
            started.append((self, case))
        return start_test(self, case)

    def run_and_record(self, test):
        if state["is_running"] or not (state["is_ours"] or claim()):
            return run(self, test)
        state.update(is_ours=True, is_running=True)
        safely(lambda: drop_cases(test, skipped_files()))()
        try:
            result = run(self, test)
            safely(record_unittest)([case for owner, case in started if owner is result], result)
            return result
        finally:
            state["is_running"] = False
            del started[:]

    module.result.TestResult.startTest = start_and_note
    module.TextTestRunner.run = run_and_record


class AfterImport:
    """Waits for a runner to be imported, since importing it here would slow every Python process."""

    waiting = {"_pytest.config": watch_pytest, "unittest.runner": watch_unittest}

    def find_spec(self, name, path=None, target=None):
        watch = self.waiting.pop(name, None)
        if not watch:
            return None
        from importlib.machinery import PathFinder, SourceFileLoader

        spec = PathFinder.find_spec(name, path)
        if not spec or type(spec.loader) is not SourceFileLoader:
            return None
        execute = spec.loader.exec_module

        def execute_and_watch(module):
            execute(module)
            safely(watch)(module)

        spec.loader.exec_module = execute_and_watch
        return spec


def install():
    if sys.version_info >= (3, 6):
        sys.meta_path.insert(0, AfterImport())
        atexit.register(safely(record_loaded))
