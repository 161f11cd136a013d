"""Item pipelines, one stage a file: `strip`, `segment`, `stopwords`, `write`."""
