"""Real processes for the push side."""

import re


def serve(system):
    """Starts the server, and makes its address the public URL of processes started later."""
    server = system.spawn("runserver", "127.0.0.1:0").wait_for_output("listening on")
    system.configure(public_url=re.search(r"listening on (http://[0-9.:]+)", server.output)[1])
    return server
