"""A request examines about what it returns, however deep the page and large the catalogue."""

from tests.web.catalogue import fill_episodes, fill_podcasts
from tests.web.costs import cost_of, cursor_of_page

PODCASTS, LIMIT = 640, 4


def test_no_route_scans_the_catalogue(system, api):
    services = system.services
    fill_podcasts(services, range(PODCASTS))
    podcast_id = services.podcasts.find_one()["_id"]
    fill_episodes(services, podcast_id, 420)

    for path, search in [(f"/podcasts/{podcast_id}/episodes", {}), ("/podcasts", {"q": "radio"})]:
        params = search | {"limit": LIMIT}
        for cursor in [None, cursor_of_page(api, 100, path, **params)]:
            cost = cost_of(api, services.db, path, cursor=cursor, **params)
            assert cost.round_trips == 2
            assert LIMIT <= cost.documents <= LIMIT + 5 and cost.keys <= LIMIT + 12, (path, cost)

    for q in ["radio 637", "radio zz", "zz radio", "r 637 radio"]:
        assert cost_of(api, services.db, "/podcasts", q=q).documents <= 5, q

    filters = [{}, {"q": "radio"}, {"q": "host7.example"}, {"cause": "timeout"}, {"host": "host0.example"}]
    for params in filters:
        assert cost_of(api, services.db, "/admin/podcasts", **params).documents <= 110, params
