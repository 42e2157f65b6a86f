{# The feeds that sites announce, for a feed reader. #}
<?xml version="1.0" encoding="UTF-8"?>
<!-- {{ mark }} -->
<opml version="2.0">
  <head><title>{{ text(name) }}</title></head>
  <body>
{% for site in sites %}
{% for feed in site.feeds if feed | web_address %}
    <outline{{ attributes(
      type="rss", text=title(site), title=title(site), xmlUrl=feed, htmlUrl=site.url | web_address,
      description=summary(site), category=tags(site),
    ) }}/>
{% endfor %}
{% endfor %}
  </body>
</opml>
