"""Generated requests, valid and not, get the documented replies and never a 5xx."""

import subprocess
import sys
from pathlib import Path

from tests.support.feeds import items, rss
from tests.web.serving import ADMIN_TOKEN, TOKENS

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
# Half of the requests name a real podcast. Deleting it would leave the rest with nothing.
CONFIG = """
[dictionaries.ids]
values = ["{podcast_id}"]
[parameters]
"path.id" = {{ dictionary = "ids", probability = 0.5 }}
[[operations]]
include-operation-id = "remove_podcast"
parameters = {{ "path.id" = "nobody" }}
"""


def test_schemathesis_finds_no_fault(system, serve, host, tmp_path):
    """No worker runs, so no generated URL is fetched."""
    api = serve(**TOKENS)
    podcast_id = system.add(host.feed(rss(items(3))))
    system.sync()
    (tmp_path / "schemathesis.toml").write_text(CONFIG.format(podcast_id=podcast_id))
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{api.url}/openapi.json"]
    command += ["--header", f"Authorization: Bearer {ADMIN_TOKEN}", "--checks", CHECKS, "--seed", "1"]
    command += ["--max-examples", "15", "--phases", "coverage,fuzzing", "--suppress-health-check", "all"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    assert system.podcast(podcast_id)["episode_sync_promised_since"], "no request favourited the real podcast"
