"""Loaded into every Python process of a gate command. It has unittest write its results to the ledger."""
import os
import sys

HERE = os.path.dirname(os.path.abspath(__file__))


def follow_unittest():
    import json
    import unittest

    path = os.path.join(HERE, "results", "%d.lines" % os.getpid())

    def note(method, passed):
        original = getattr(unittest.TestResult, method)

        def noting(result, test, *details):
            # The last detail of a subtest is its error.
            if method != "addSubTest" or details[-1] is not None:
                suite, _, name = test.id().rpartition(".")
                with open(path, "a") as file:
                    file.write(json.dumps({"suite": suite, "name": name, "passed": passed}) + "\n")
            return original(result, test, *details)

        setattr(unittest.TestResult, method, noting)

    note("addSuccess", True)
    for method in ("addFailure", "addError", "addSubTest"):
        note(method, False)


def load_the_usual_one():
    import importlib.machinery
    import importlib.util

    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", [path for path in sys.path if path != HERE])
    if spec is not None:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


# It names pytest's report. A runner that a test starts is that test's business.
is_nested = "PYTEST_CURRENT_TEST" in os.environ
os.environ["PILOT_LEDGER_NAME"] = "nested.none" if is_nested else "%d.xml" % os.getpid()
if not is_nested and "test" in " ".join(getattr(sys, "orig_argv", ["test"])):
    follow_unittest()
load_the_usual_one()
