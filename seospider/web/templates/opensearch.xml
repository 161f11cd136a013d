<?xml version="1.0" encoding="UTF-8"?>
<OpenSearchDescription xmlns="http://a9.com/-/spec/opensearch/1.1/">
  <ShortName>{{ site_name[:16] }}</ShortName>
  <Description>{{ site_name }}</Description>
  <InputEncoding>UTF-8</InputEncoding>
  <Image>{{ url_for("assets.logo", _external=True) }}</Image>
  <Url type="text/html" template="{{ url_for('pages.search', lang=None, _external=True) }}?q={searchTerms}"/>
  <Url type="application/x-suggestions+json" template="{{ url_for('api.complete', _external=True) }}?format=opensearch&amp;q={searchTerms}"/>
</OpenSearchDescription>
