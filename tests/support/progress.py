"""A pytest plug-in that says in words how far the tests have come, in place of a dot for each."""

import time

import pytest

EVERY_SECONDS = 15


class Progress:
    def __init__(self, terminal):
        self._terminal, self._started = terminal, time.monotonic()
        self._said, self._total, self._done, self._failed = self._started, 0, 0, 0

    def pytest_xdist_node_collection_finished(self, ids):
        self._total = len(ids)

    @pytest.hookimpl(wrapper=True)
    def pytest_report_teststatus(self):
        category, _, _ = status = yield
        return status if category in ("failed", "error") else (category, "", "")

    def pytest_runtest_logreport(self, report):
        self._done += report.when == "teardown"
        if report.failed:
            self._failed += 1
            self._terminal.write_line(f"{report.nodeid} failed. The details come at the end.")
        if (now := time.monotonic()) > self._said + EVERY_SECONDS:
            self._said, where = now, report.nodeid.partition("::")[0]
            done = f"{self._done:,} of {self._total:,} tests have run in {now - self._started:.0f} s"
            self._terminal.write_line(f"{done}, and {self._failed or 'none'} failed. Now in {where}.")


@pytest.hookimpl(trylast=True)
def pytest_configure(config):
    terminal = config.pluginmanager.get_plugin("terminalreporter")
    if terminal and config.getoption("numprocesses", None):
        config.pluginmanager.register(Progress(terminal))
