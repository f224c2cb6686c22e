"""Decides whether failures deserve a second try, which `make test` gives on exit status 75.

Only tests marked `sampling` do: where samples fall is chance, and a busy machine bends it. What a
sanitizer reports is never tried again, since a failure that comes and goes may be a race.
"""

import os

import pytest

from support import SANITIZER_FAILURE, SANITIZER_REPORT

failures = {}


def pytest_runtest_logreport(report):
    if report.failed:
        text = report.longreprtext
        is_reported = f"Failed: {SANITIZER_FAILURE}" in text or SANITIZER_REPORT.search(text)
        failures[report.nodeid] = "sampling" in report.keywords and not is_reported


def may_retry():
    return bool(failures) and all(failures.values())


def pytest_terminal_summary(terminalreporter, config):
    if config.getoption("--offer-retry") and may_retry():
        for test in failures:
            terminalreporter.write_line(f"RETRY, as it depends on sampling: {test}")


def pytest_sessionfinish(session, exitstatus):
    is_worker = hasattr(session.config, "workerinput")
    if (session.config.getoption("--offer-retry") and not is_worker
            and exitstatus == pytest.ExitCode.TESTS_FAILED and may_retry()):
        session.exitstatus = os.EX_TEMPFAIL


def pytest_addoption(parser):
    parser.addoption("--offer-retry", action="store_true",
                     help="exit with 75 if only tests that depend on sampling failed")
