<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0" xmlns:itunes="http://www.itunes.com/dtds/podcast-1.0.dtd" xmlns:atom="http://www.w3.org/2005/Atom" xmlns:content="http://purl.org/rss/1.0/modules/content/" xmlns:podcast="https://podcastindex.org/namespace/1.0" xmlns:psc="http://podlove.org/simple-chapters" xmlns:sy="http://purl.org/rss/1.0/modules/syndication/" xmlns:fh="http://purl.org/syndication/history/1.0">
  <channel>
    <title>Café Tides</title>
    <link>https://tides.example/</link>
    <description>Sea &amp;amp; shore</description>
    <language>en-GB</language>
    <copyright>© Tides</copyright>
    <ttl>30</ttl>
    <sy:updatePeriod>hourly</sy:updatePeriod>
    <sy:updateFrequency>2</sy:updateFrequency>
    <fh:complete/>
    <atom:link rel="self" href="https://tides.example/feed"/>
    <atom:link rel="hub" href="https://hub.example/"/>
    <atom:link rel="next" href="?page=2"/>
    <atom:link rel="prev-archive" href="2023.xml"/>
    <itunes:new-feed-url>https://new.example/feed</itunes:new-feed-url>
    <itunes:author>Mara Quay</itunes:author>
    <itunes:subtitle>Twice a day</itunes:subtitle>
    <itunes:image href="https://tides.example/cover.jpg"/>
    <itunes:explicit>clean</itunes:explicit>
    <itunes:keywords>sea, moon</itunes:keywords>
    <itunes:type>Serial</itunes:type>
    <itunes:complete>Yes</itunes:complete>
    <itunes:owner><itunes:name>Mara</itunes:name><itunes:email>mara@tides.example</itunes:email></itunes:owner>
    <itunes:category text="Science"><itunes:category text="Nature"/></itunes:category>
    <category>Science</category>
    <podcast:guid>0B7C2A52-6F1E-5D0A-9A63-1C2D3E4F5A6B</podcast:guid>
    <podcast:medium>podcastL</podcast:medium>
    <podcast:locked owner="mara@tides.example">yes</podcast:locked>
    <podcast:block id="elsewhere">yes</podcast:block>
    <podcast:funding url="https://tides.example/give">Give</podcast:funding>
    <podcast:person img="https://tides.example/mara.jpg">Mara Quay</podcast:person>
    <podcast:location geo="geo:50.1,-5.5" osm="R1" country="GB">Cornwall</podcast:location>
    <podcast:license>cc-by-4.0</podcast:license>
    <podcast:trailer url="https://tides.example/t.mp3" pubdate="Mon, 01 Jan 2024 08:00:00 GMT" length="12" type="audio/mpeg" season="2">Soon</podcast:trailer>
    <podcast:value type="lightning" method="keysend" suggested="0.00000005">
      <podcast:valueRecipient name="Mara" type="node" address="02ab" split="99" customKey="7" customValue="Xy" fee="true"/>
    </podcast:value>
    <podcast:podroll><podcast:remoteItem feedGuid="abc" feedUrl="https://other.example/feed" title="Other"/></podcast:podroll>
    <podcast:txt purpose="verify">Code42</podcast:txt>
    <podcast:image href="https://tides.example/wide.jpg" alt="Waves" aspect-ratio="16/9" width="1600" height="900" type="image/jpeg" purpose="banner"/>
    <podcast:updateFrequency rrule="FREQ=WEEKLY;BYDAY=MO" dtstart="2024-01-01T08:00:00.000Z">Mondays</podcast:updateFrequency>
    <podcast:podping usesPodping="true"/>
    <podcast:liveItem status="PENDING" start="2024-03-01T20:00:00+01:00" end="2024-03-01T21:00:00+01:00">
      <title>Spring tide</title>
      <guid>live-1</guid>
      <enclosure url="https://tides.example/stream" type="audio/mpeg" length="0"/>
      <podcast:contentLink href="https://tides.example/live">Listen</podcast:contentLink>
    </podcast:liveItem>
    <item>
      <title>Neap – it’s low</title>
      <guid isPermaLink="false"> tides-2 </guid>
      <pubDate>Mon, 05 Feb 2024 09:30:00 +0100</pubDate>
      <link>https://tides.example/2</link>
      <description>Short</description>
      <content:encoded><![CDATA[<p onclick="x()">Long <a href="/more">notes</a><script>x()</script></p>]]></content:encoded>
      <enclosure url="https://media.example/2.mp3?a=1&amp;b=2" type="audio/mpeg" length="5000"/>
      <category>Moon</category>
      <itunes:author>Mara Quay</itunes:author>
      <itunes:subtitle>Low water</itunes:subtitle>
      <itunes:keywords>neap</itunes:keywords>
      <itunes:image href="2.jpg"/>
      <itunes:duration>103:12</itunes:duration>
      <itunes:explicit>yes</itunes:explicit>
      <itunes:block>yes</itunes:block>
      <itunes:episodeType>Trailer</itunes:episodeType>
      <itunes:episode>2</itunes:episode>
      <podcast:episode display="2½">2.5</podcast:episode>
      <podcast:season name="Winter">1</podcast:season>
      <psc:chapters><psc:chapter start="00:00:00" title="Start"/><psc:chapter start="1:02.5" title="Sand" href="https://sand.example/" image="https://sand.example/s.png"/></psc:chapters>
      <podcast:chapters url="https://tides.example/2.json" type="application/json+chapters"/>
      <podcast:transcript url="https://tides.example/2.vtt" type="text/vtt" language="en" rel="captions"/>
      <podcast:soundbite startTime="73.5" duration="60">Best bit</podcast:soundbite>
      <podcast:person role="Guest" href="https://ivo.example/">Ivo</podcast:person>
      <podcast:location rel="creator">Studio</podcast:location>
      <podcast:funding url="https://ivo.example/give"/>
      <podcast:license url="https://tides.example/terms">Ours</podcast:license>
      <podcast:txt>free</podcast:txt>
      <podcast:images srcset="https://tides.example/a,b.jpg 1500w, https://tides.example/c.jpg 600w"/>
      <podcast:value type="lightning" method="keysend">
        <podcast:valueTimeSplit startTime="60" duration="30" remotePercentage="95"><podcast:remoteItem feedGuid="abc" itemGuid="Song"/></podcast:valueTimeSplit>
      </podcast:value>
      <podcast:alternateEnclosure type="audio/opus" length="900" bitrate="32000.5" title="Small" default="false">
        <podcast:source uri="https://media.example/2.opus"/>
        <podcast:source uri="ipfs://abc"/>
        <podcast:integrity type="sri" value="sha384-Ab"/>
      </podcast:alternateEnclosure>
    </item>
  </channel>
</rss>
