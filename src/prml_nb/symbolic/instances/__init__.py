"""The second route: try a step on small instances. It shares no algebra with the exact route, on purpose."""
