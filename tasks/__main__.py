"""`python -m tasks` is `celery -A tasks`, without Celery's habit of looking in the current folder first."""

import sys

from tasks import app

sys.exit(app.start(sys.argv[1:]))
