"""Real MongoDB and Redis for tests, started by the code that `podsync up` uses.

A server has `.url`, `.database_url(name or number)`, `.port`, `.pid`, `.stop()`, `.kill()` and `.start()`
(again, on the same port and data), and stops at the end of a `with` block.
"""

from pathlib import Path

import trustme

from podsync.stack.files import private_folder
from podsync.stack.mongo_server import MongoServer
from podsync.stack.redis_server import RedisServer, TlsFiles


def start_mongo(folder, *, auth=False, replica_set=False):
    return MongoServer(Path(folder), auth=auth, replica_set=replica_set).start()


def start_redis(folder, *, auth=False, tls=False, databases=16):
    files = _issue_certificate(private_folder(Path(folder).absolute())) if tls else None
    return RedisServer(Path(folder), auth=auth, tls=files, databases=databases).start()


def _issue_certificate(folder):
    files = TlsFiles(folder / "certificate.pem", folder / "key.pem", folder / "authority.pem")
    authority = trustme.CA()
    issued = authority.issue_cert("127.0.0.1", "localhost")
    issued.cert_chain_pems[0].write_to_path(files.certificate)
    issued.private_key_pem.write_to_path(files.key)
    authority.cert_pem.write_to_path(files.authority)
    return files
