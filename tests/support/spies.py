"""Watches the commands that this process sends to MongoDB."""

from contextlib import contextmanager

from pymongo import monitoring

WRITES = {"insert": "documents", "update": "updates", "delete": "deletes"}


class Commands(list):
    def writes(self, collection):
        """The statements that were sent to change a collection."""
        sent = [(name, command) for name, command in self if name in WRITES and command[name] == collection]
        return [statement for name, command in sent for statement in command[WRITES[name]]]


class _Spy(monitoring.CommandListener):
    commands = None
    before = None

    def started(self, event):
        if self.commands is not None:
            self.commands.append((event.command_name, event.command))
            if self.before:
                self.before(event.command_name, event.command)

    def succeeded(self, event):
        pass

    def failed(self, event):
        pass


_spy = _Spy()
monitoring.register(_spy)


@contextmanager
def mongo_commands(before=None):
    """`before(name, command)` runs just before each command is sent, and may stage a race."""
    _spy.commands, _spy.before = Commands(), before
    try:
        yield _spy.commands
    finally:
        _spy.commands = _spy.before = None


def examined(db, command):
    """The keys and documents that MongoDB examines for a recorded command, and its plan as text."""
    plain = {
        name: value for name, value in command.items() if name[0] != "$" and name not in ("lsid", "txnNumber")
    }
    result = db.command("explain", plain, verbosity="executionStats")
    result = result["stages"][0]["$cursor"] if "stages" in result else result
    stats = result["executionStats"]
    return stats["totalKeysExamined"], stats["totalDocsExamined"], str(result["queryPlanner"]["winningPlan"])
