"""On PYTHONPATH, this lets a test hang a process's main loop with SIGUSR2 while its threads live on."""

import signal
import time

signal.signal(signal.SIGUSR2, lambda *_: time.sleep(3600))
