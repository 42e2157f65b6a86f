{# The links between listed sites, for Gephi, Cytoscape or NetworkX. #}
{% set types = {"depth": "int", "starred": "boolean"} %}
<?xml version="1.0" encoding="UTF-8"?>
<!-- {{ mark }} -->
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
{% for name in ["label", "url", "description", "language", "topic", "topics", "depth", "starred"] %}
  <key id="{{ name }}" for="node" attr.name="{{ name }}" attr.type="{{ types.get(name, 'string') }}"/>
{% endfor %}
  <graph id="sites" edgedefault="directed">
{% for site in sites %}
{% set words = site | topic_words %}
    <node{{ attributes(id=site.domain) }}>
    {%- for key, value in dict(
      label=site.title or site.domain, url=site.url | web_address, description=site.description,
      language=site.language, topic=words[0] if words else "", topics=words | join(" | "),
      depth=site.depth | string, starred=site.starred | lower,
    ).items() if value %}<data key="{{ key }}">{{ text(value) }}</data>{% endfor %}</node>
{% endfor %}
{% for source, target in links() %}
    <edge{{ attributes(source=source, target=target) }}/>
{% endfor %}
  </graph>
</graphml>
