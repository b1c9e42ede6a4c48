"""LaTeX and HTML, from plain values. Nothing here decides anything."""
