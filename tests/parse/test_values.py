from datetime import UTC, datetime, timedelta, timezone
from email.utils import format_datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from podsync.parse import clean_url
from podsync.parse.dates import parse_date
from podsync.parse.values import parse_duration, parse_length
from tests.parse.documents import URL

DATES = {
    "Sat, 3 May 2014 09:20 GMT": "2014-05-03T09:20",
    "Thurs, 4 June 2020 14:00:00 PST": "2020-06-04T22:00",
    "Sun, 08 July 2012 012:12:01 CST": "2012-07-08T18:12:01",
    "04 Jun 20 14:00:00 +0200 (CEST)": "2020-06-04T12:00",
    "Thu,04-Jun-2020 14:00:00 GMT+2": "2020-06-04T12:00",
    "Thu, 04 Jun 2020 14:00:00 +05:30": "2020-06-04T08:30",
    "Thu, 04 Jun 2020 14:00:00 -500": "2020-06-04T19:00",
    "Thu, 04 Jun 2020 14:00:00 0000": "2020-06-04T14:00",
    "Thu, 04 Jun 2020 14:00:00 0200": "2020-06-04T12:00",
    "Sat, 31 Dec 2016 23:59:60 GMT": "2017-01-01T00:00",
    "Thu, 04 Jun 2020 24:00:00 UT": "2020-06-05T00:00",
    "Thu, 04 Jun 2020 14:00:00 Eastern Daylight Time": "2020-06-04T18:00",
    "Thu, 04 Jun 2020 14:00:00 ET": "2020-06-04T18:00",
    "Sat, 04 Jan 2020 14:00:00 ET": "2020-01-04T19:00",
    "Thu, 04 Jun 2020 14:00:00 Europe/Berlin": "2020-06-04T12:00",
    "Thu Jun 04 2020 14:00:00 GMT-0400 (Eastern Daylight Time)": "2020-06-04T18:00",
    "Thu Jun  4 14:00:00 EDT 2020": "2020-06-04T18:00",
    "Thu Jun 4 14:00:00 2020": "2020-06-04T14:00",
    "Thursday, June 4th, 2020 at 2:00 p.m. EST": "2020-06-04T19:00",
    "Sept 4, 2020 12:05AM": "2020-09-04T00:05",
    "Mi, 04 Mär 2020 14:00:00 MEZ": "2020-03-04T13:00",
    "mar., 4 août 2020 14h30": "2020-08-04T14:30",
    "4 de diciembre de 2020": "2020-12-04T00:00",
    "2020-06-04T14:00:00.1239Z": "2020-06-04T14:00:00.123",
    "2020/6/4 14:00": "2020-06-04T14:00",
    "2020年6月4日 14:00": "2020-06-04T14:00",
    "20200604T140000Z": "2020-06-04T14:00",
    "04.06.2020 14:00": "2020-06-04T14:00",
    "6/25/2020": "2020-06-25T00:00",
    "1591279200": "2020-06-04T14:00",
}


@pytest.mark.parametrize(("text", "expected"), DATES.items())
def test_dates(text, expected):
    assert parse_date(text) == datetime.fromisoformat(expected + "Z")


@pytest.mark.parametrize(
    "text",
    ["Wed, 10 Jun 2020 31:15:00 -0400", "Sun, 28 Apr 2013 15:12:352 CST", "Mon, 31 Feb 2020 10:00:00 GMT",
     "01/02/2024", "June 2020", "4 June", "14:00", "today", "0001-01-01T00:00:00Z", "4 Jun 2020 14:00 XYZ",
     "4 Jun 2020 14:00 Nowhere/Town", "Thu, 04 Jun 2020 14:00:00 +9999", "Thu, 04 Jun 2020 14:00:00 +1900"],
)  # fmt: skip
def test_dates_that_cannot_be_read(text):
    assert parse_date(text) is None


@settings(derandomize=True, deadline=None)
@given(st.integers(0, 2**32), st.integers(-48, 56))
def test_standard_dates_round_trip(seconds, quarter_hours):
    moment = datetime.fromtimestamp(seconds, UTC).astimezone(timezone(timedelta(minutes=15 * quarter_hours)))
    assert parse_date(format_datetime(moment)) == parse_date(moment.isoformat()) == moment


@pytest.mark.parametrize(
    ("text", "seconds"),
    {"3723": 3723, "1:02:03": 3723, "103:12": 6192, "1:2:3.6": 3724, "00:75:00": 4500, ":45": 45,
     "3723.2": 3723, "1h 2m 3s": 3723, "1h30": 5400, "45 min": 2700, "1 hour and 2 minutes": 3720,
     "PT1H2M3S": 3723, "1.02.03": 3723, "12:30 min": 750, "soon": None, "-5": None, "NaN": None,
     "1:2:3:4": None, "9" * 30: None, "²": None}.items(),
)  # fmt: skip
def test_durations(text, seconds):
    assert parse_duration(text) == seconds


@pytest.mark.parametrize(
    ("text", "length"),
    {"123": 123, "12,345,678": 12345678, "12.345.678": 12345678, "123.0": 123, "12.5 MB": 12500000,
     "1KiB": 1024, "99 bytes": 99, "-1": 0, "None": None, "9" * 30: None, "9" * 15 + "GB": None}.items(),
)  # fmt: skip
def test_lengths(text, length):
    assert parse_length(text) == length


@pytest.mark.parametrize(
    ("text", "url"),
    {" https://A.example/a%2Fb/../é?x=1&y \n": "https://A.example/a%2Fb/../é?x=1&y",
     "HTTP://a.example": "http://a.example", "//cdn.example/a": "https://cdn.example/a",
     "a.mp3": "https://feeds.example/shows/a.mp3", "www.a.example/x": "http://www.a.example/x",
     "https://me:s3cret@a.example/x@y": "https://a.example/x@y", "javascript:alert(1)": None,
     "java\nscript:alert(1)": None, "data:text/html,x": None, "file:///a": None, "http://": None,
     "https:": None, "#top": None, "?": None, "": None, None: None, "//[": None}.items(),
)  # fmt: skip
def test_urls(text, url):
    assert clean_url(text, URL) == url
