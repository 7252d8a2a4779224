"""`python -m podsync.stack` installs the missing service programs ahead of their first use."""

import sys

from podsync.errors import PodsyncError
from podsync.stack import programs

try:
    for program in programs.PACKAGES:
        programs.command_for(program)
except PodsyncError as error:
    sys.exit(f"Error: {error}")
