from contextlib import closing

from tests.support.feeds import items, rss
from tests.support.services import start_mongo, start_redis
from tests.support.system import System, wait_for


def test_a_replica_set_with_a_login_and_redis_over_tls(tmp_path, host):
    with (
        start_mongo(tmp_path / "mongo", auth=True, replica_set=True) as mongo,
        start_redis(tmp_path / "redis", auth=True, tls=True) as redis,
        closing(System(mongo.database_url("podsync"), redis.url, tmp_path)) as system,
    ):
        podcast_id = system.migrate().add(host.feed(rss(items(2))))
        worker = system.worker()
        system.beat(dispatch_seconds=1)
        wait_for(lambda: len(system.episodes(podcast_id)) == 2)
        shown = system.run("check").stdout + worker.output
        assert mongo.password not in shown
        assert redis.password not in shown

        wrong = mongo.database_url("podsync").replace(mongo.password, "hunter2")
        untrusted = redis.url.partition("?")[0]
        report = system.json("check", mongo_url=wrong, redis_url=untrusted, expect=1)
        problems = {check["name"]: check["message"] for check in report["checks"] if not check["ok"]}
        assert problems["mongodb"] == "MongoDB refused the request: Authentication failed."
        assert "certificate verify failed" in problems["redis"]
        mongo.kill()
