"""One run of a spider, from its arguments to its summary."""
