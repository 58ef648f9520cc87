"""Authors' tools: they build the notebooks, figures, translations and website."""
