"""Charts of the solver's answers, as Vega-Lite specifications, and their drawing."""
