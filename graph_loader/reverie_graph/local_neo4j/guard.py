"""Runs a command until it ends, or until standard input has something to read or is closed.

Java outlives a killed parent. This script stands between the two: however the parent ends, its end of
the pipe closes, and Java is stopped. It prints Java's pid, sends Java's output to standard error,
exits with Java's status, and imports only the standard library.
"""

import ctypes
import os
import signal
import subprocess
import sys
import threading

GRACE_SECONDS = 60
PR_SET_PDEATHSIG = 1


def _end_with_the_guard() -> None:
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGTERM)


def _stop_when_told(child: "subprocess.Popen[bytes]") -> None:
    os.read(sys.stdin.fileno(), 1)
    child.terminate()
    if sys.platform != "win32":
        child.send_signal(signal.SIGCONT)  # a suspended process would never see the request
    try:
        child.wait(GRACE_SECONDS)
    except subprocess.TimeoutExpired:
        child.kill()


def main(command: list[str]) -> int:
    child = subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=sys.stderr,
        preexec_fn=_end_with_the_guard if sys.platform == "linux" else None,
    )
    threading.Thread(target=_stop_when_told, args=(child,), daemon=True).start()
    try:
        os.write(sys.stdout.fileno(), b"%d\n" % child.pid)
    except OSError:  # the parent is gone already
        child.kill()
    return child.wait()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
