"""Answer boxes and the scratchpad: ipywidgets in Jupyter, and forms on the site."""
