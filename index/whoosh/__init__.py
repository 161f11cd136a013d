"""The embedded back end: a Whoosh index, written and read with numpy."""
