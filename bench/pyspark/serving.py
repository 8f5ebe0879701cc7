"""Starts a server for the programs in this folder."""
import contextlib
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
import warnings

warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")


@contextlib.contextmanager
def flint(shell, *flags):
    """Yields the address and the process of sqlshell serve, which must then end cleanly, and leave no temporary file."""
    with tempfile.TemporaryDirectory() as folder, open(f"{folder}/log", "w") as log:
        os.mkdir(f"{folder}/temp")
        server = subprocess.Popen([os.path.abspath(shell), "serve", "--port", "0", "--temp-dir", "temp", *flags], cwd=folder, stderr=log,
                                  env=os.environ | {"PYSPARK_PYTHON": sys.executable})
        try:
            while not (found := re.search(r"address=(sc://\S+)\n", open(log.name).read())):
                assert server.poll() is None, open(log.name).read()
                time.sleep(0.002)
            yield found[1], server
        finally:
            server.send_signal(signal.SIGTERM)
            status = server.wait(60)
        assert status == 0, f"the server ended with {status}"
        assert os.listdir(f"{folder}/temp") == [], "the server left temporary files"
